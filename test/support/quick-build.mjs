/** The variables for a release build that tests a toolchain or a system, and not the optimised kernels. */
export const quickBuild = (level = 1) => ({
  CARGO_PROFILE_RELEASE_OPT_LEVEL: `${level}`,
  CARGO_PROFILE_RELEASE_LTO: 'off',
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS: '16',
});
