"""The Python side of `@strided/python`: what is easier to say here than in Rust.

`crates/boundary/src/python_helper.rs` lists the functions that Rust and JavaScript call, and
`_native.pyi` what these modules get from Rust.
"""
