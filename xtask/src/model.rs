//! Downloads the embedding model for the tests. Tacita checks its files when it loads them.

use std::path::Path;
use std::{env, fs};

use crate::Result;
use crate::process::{command, run};

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
const FILES: [&str; 2] = ["vocab.txt", "onnx/model_quantized.onnx"];

pub(crate) fn fetch(folder: &Path) -> Result {
    let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    for file in FILES.into_iter().filter(|file| !folder.join(file).exists()) {
        let (url, draft) = (
            format!("{hub}/{REPOSITORY}/resolve/main/{file}"),
            folder.join(format!("{file}.part")),
        );
        run(command("curl", &["-fsSL", "--retry", "3", "--create-dirs", &url, "--output"])
            .arg(&draft))?;
        fs::rename(draft, folder.join(file))?;
    }
    Ok(())
}
