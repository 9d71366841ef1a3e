export { StridedMemoryView } from '@strided/memoryview';
