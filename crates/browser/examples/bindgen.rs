//! Writes the JavaScript that loads a built module: `bindgen MODULE FOLDER`.
//!
//! The generator must be of the same version as the module's `wasm-bindgen`. Here one lock file
//! holds both, and this builds in a fraction of the time that the whole command-line tool takes.

use std::env;
use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args_os().skip(1));
    let [module, folder] = &arguments[..] else { return Err("give a module and a folder".into()) };
    Bindgen::new()
        .input_path(module)
        .out_name("member")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?;
    Ok(())
}
