import proto from 'onnx-proto';
import { InferenceSession } from 'onnxruntime-node';

const { ModelProto, TensorProto } = proto.onnx;

/** A session whose output `y` is its input `x`, of the given ONNX type and any shape. */
export function identitySession(type) {
  const elemType = TensorProto.DataType[type];
  const port = (name) => [{ name, type: { tensorType: { elemType } } }];
  const node = [{ opType: 'Identity', input: ['x'], output: ['y'] }];
  const graph = { name: 'identity', node, input: port('x'), output: port('y') };
  const model = ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph });
  return InferenceSession.create(model.finish());
}
