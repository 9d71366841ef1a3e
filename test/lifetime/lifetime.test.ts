import { testQuickScenarios } from './run.js';

testQuickScenarios(() => process.execPath);
