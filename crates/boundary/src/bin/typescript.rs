//! Prints the crate's contents as TypeScript modules, each after a line `=== name`.

use strided_boundary::{
    Code, Constant, PROTOCOL, copy_settings, device_type, job, limits, python_helper, python_slot,
    python_tag, scratch, space, type_code, weight,
};

fn main() {
    for (module, constants) in [
        ("copy-settings", copy_settings::CONSTANTS),
        ("device-type", device_type::CONSTANTS),
        ("job", job::CONSTANTS),
        ("limits", limits::CONSTANTS),
        ("python-helper", python_helper::CONSTANTS),
        ("python-slot", python_slot::CONSTANTS),
        ("python-tag", python_tag::CONSTANTS),
        ("scratch", scratch::CONSTANTS),
        ("space", space::CONSTANTS),
        ("type-code", type_code::CONSTANTS),
        ("weight", weight::CONSTANTS),
    ] {
        println!("=== {module}");
        for Constant { name, value, doc } in constants {
            if !doc.is_empty() {
                println!("/**{} */", doc.concat());
            }
            println!("export const {name} = {value};");
        }
    }

    let codes: Vec<_> = Code::ALL.iter().map(|code| format!("'{}'", code.name())).collect();
    println!("=== error-code");
    println!("/** What went wrong, for programs to branch on. The message is for people. */");
    println!("export type ErrorCode = {};", codes.join(" | "));

    println!("=== protocol");
    println!("/** The version of all that passes between this package and its addon. */");
    println!("export const PROTOCOL = {PROTOCOL};");
}
