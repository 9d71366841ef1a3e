//! The build script of both addons.

fn main() {
    napi_build::setup();
    // A folder with an older glibc, to link with in place of this machine's.
    println!("cargo::rerun-if-env-changed=STRIDED_SYSROOT");
    let sysroot = std::env::var("STRIDED_SYSROOT").unwrap_or_default();
    if !sysroot.is_empty() {
        println!("cargo::rustc-cdylib-link-arg=--sysroot={sysroot}");
        println!("cargo::rustc-cdylib-link-arg=-B{sysroot}/usr/lib64");
        println!("cargo::rustc-link-search=native={sysroot}/usr/lib64");
    }
}
