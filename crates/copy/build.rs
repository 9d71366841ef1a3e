//! Sets `cfg(avx512)` where the compiler has those instructions. The oldest supported Rust lacks them.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(avx512)");
    let is_x86 = std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64");
    if is_x86 && rustversion::cfg!(since(1.89)) {
        println!("cargo::rustc-cfg=avx512");
    }
}
