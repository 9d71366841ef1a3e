// A small classifier with fixed weights: convolution, ReLU, average pooling, then a linear layer.
import proto from 'onnx-proto';

const { AttributeProto, ModelProto, TensorProto } = proto.onnx;
const { FLOAT } = TensorProto.DataType;

function weights(shape, seed) {
  const length = shape.reduce((product, extent) => product * extent);
  return {
    shape,
    values: Float32Array.from({ length }, (_, at) => Math.sin(seed * (at + 1) ** 2)),
  };
}

/** The parameters, under the names that they have in the PyTorch module. */
export const parameters = {
  '0.weight': weights([8, 3, 3, 3], 1),
  '0.bias': weights([8], 2),
  '4.weight': weights([4, 8], 3),
  '4.bias': weights([4], 4),
};

/** The model as an ONNX file, from `pixels` [batch, 3, height, width] to `scores` [batch, 4]. */
export function onnxModel() {
  const floats = (name) => ({ name, type: { tensorType: { elemType: FLOAT } } });
  const transposed = { name: 'transB', type: AttributeProto.AttributeType.INT, i: 1 };
  const graph = {
    name: 'classifier',
    input: [floats('pixels')],
    output: [floats('scores')],
    initializer: Object.entries(parameters).map(([name, { shape, values }]) => {
      return { name, dims: shape, dataType: FLOAT, floatData: values };
    }),
    node: [
      { opType: 'Conv', input: ['pixels', '0.weight', '0.bias'], output: ['convolved'] },
      { opType: 'Relu', input: ['convolved'], output: ['rectified'] },
      { opType: 'GlobalAveragePool', input: ['rectified'], output: ['pooled'] },
      { opType: 'Flatten', input: ['pooled'], output: ['features'] },
      {
        opType: 'Gemm',
        input: ['features', '4.weight', '4.bias'],
        output: ['scores'],
        attribute: [transposed],
      },
    ],
  };
  return ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish();
}

/** The same model as a PyTorch module, with no parameters loaded. */
export function torchModule({ nn }) {
  const layers = [nn.Conv2d(3, 8, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten()];
  return nn.Sequential(...layers, nn.Linear(8, 4)).eval();
}
