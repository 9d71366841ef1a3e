// The targets. Each holds Strided's speed, as a share of a peer's, over the cases that it covers.

const isPermuted = ({ axes }) => axes.some((axis, position) => axis !== position);
const isPlainCopy = (each) => each.work === 'copy' && each.into === each.dtype;
const isPermutation = (each) => isPlainCopy(each) && each.from === each.to && isPermuted(each);
const isPinnedTransfer = (each) =>
  isPlainCopy(each) && !isPermuted(each) && [each.from, each.to].includes('pinned');

const worst = (shares) => Math.min(...shares);
const mean = (shares) => shares.reduce((sum, share) => sum + share) / shares.length;

const TARGETS = [
  ['Permutations, mean', isPermutation, 'cuMemcpyDtoD', mean, 0.85],
  ['Permutations, worst', isPermutation, 'cuMemcpyDtoD', worst, 0.7],
  ['Permutations, worst', isPermutation, 'PyTorch', worst, 0.95],
  ['Permutations, worst', isPermutation, 'CuPy', worst, 0.95],
  ['Pinned transfers, worst', isPinnedTransfer, 'PyTorch', worst, 0.95],
  ['Normalising host pixels, worst', ({ work }) => work === 'normalise', 'PyTorch', worst, 1.5],
  ['A launch', ({ work }) => work === 'launch', 'CuPy', worst, 1],
];

/** A row for each target: the work, the peer, the least share, the measured one, and the verdict. */
export function verdicts(measured) {
  return TARGETS.map(([name, covers, peer, summary, least]) => {
    const share = summary(
      measured.filter(covers).map(({ seconds, peers }) => peers[peer] / seconds),
    );
    if (!(share > 0)) return [name, peer, least, '', 'NOT MEASURED'];
    return [name, peer, least, share.toFixed(2), share >= least ? 'met' : 'MISSED'];
  });
}
