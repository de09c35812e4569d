//! Installing and removing the embedding model.

use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;

use tacita_embed::{EmbedError, FILES, ModelFile, REPOSITORY};
use tacita_store::files::replace_file;
use tacita_store::{Progress, Unit};
use tacita_sync::{Network, http_agent};

use super::meaning::CHORE;
use crate::Failure;
use crate::lock::locked;
use crate::protocol::{GetModel, InstallModel, ModelStatus, RemoveModel};
use crate::service::Session;

/// The hub sends large files from another host.
const REDIRECTS: u32 = 5;

impl Session<'_> {
    pub(crate) fn install_model(
        &self,
        source: InstallModel,
        progress: &Progress,
    ) -> Result<ModelStatus, Failure> {
        let folder = self.model_folder();
        let wanted: Vec<_> =
            FILES.into_iter().filter(|file| file.read_in(&folder).is_err()).collect();
        progress.begin(
            "Fetching the model",
            Unit::Bytes,
            Some(wanted.iter().map(|file| file.size).sum()),
        );
        let fetch = |file: &ModelFile| match &source {
            InstallModel::Folder(from) => Ok(file.read_in(from)?),
            InstallModel::Hub { endpoint, network } => download(file, endpoint, network, progress),
        };
        // Nothing is written until all is checked.
        let contents = wanted.iter().map(fetch).collect::<Result<Vec<_>, _>>()?;
        for (file, bytes) in wanted.iter().zip(contents) {
            fs::create_dir_all(&folder)
                .and_then(|()| replace_file(folder.join(file.name()), bytes))
                .map_err(|error| Failure::io(format!("write to {}", folder.display()), &error))?;
        }
        self.embed_cards(progress)?;
        // Its next run clears any failure that it has reported.
        self.wake(CHORE.name);
        self.model_status(GetModel)
    }

    pub(crate) fn remove_model(&self, _: RemoveModel) -> Result<ModelStatus, Failure> {
        let (meaning, folder) = (&self.cards().meaning, self.model_folder());
        let failed = |error| Failure::io("remove the model", &error);
        let _turn = locked(&meaning.turn);
        if folder.exists() {
            fs::remove_dir_all(folder).map_err(failed)?;
        }
        meaning.unload();
        self.with_memory(|memory| Ok(memory.drop_embeddings(self.store())))?.map_err(failed)?;
        self.wake(CHORE.name);
        self.model_status(GetModel)
    }

    pub(crate) fn model_status(&self, _: GetModel) -> Result<ModelStatus, Failure> {
        if !self.has_model() {
            return Ok(ModelStatus { model: None, waiting: 0 });
        }
        let waiting = self.with_memory(|memory| Ok(memory.unembedded().count()))?;
        Ok(ModelStatus { model: Some(REPOSITORY.to_owned()), waiting })
    }

    pub(super) fn has_model(&self) -> bool {
        FILES.iter().all(|file| self.model_folder().join(file.name()).exists())
    }

    pub(super) fn model_folder(&self) -> PathBuf {
        self.store().home().path().join("model")
    }
}

fn download(
    file: &ModelFile,
    endpoint: &str,
    network: &Network,
    progress: &Progress,
) -> Result<Vec<u8>, Failure> {
    let failed = |cause: String| {
        Failure::denied(
            format!("cannot download the model's {}: {cause}", file.name()),
            "Check the network and HF_ENDPOINT, or name a folder that holds the model with --from.",
        )
    };
    let url = format!("{}/{REPOSITORY}/resolve/main/{}", endpoint.trim_end_matches('/'), file.path);
    let agent = http_agent(network, &url).map_err(|error| failed(error.to_string()))?;
    let request =
        agent.get(&url).config().max_redirects(REDIRECTS).http_status_as_error(true).build();
    let body = request.call().map_err(|error| failed(error.to_string()))?.into_body();
    file.read(Counted { source: body.into_reader(), progress }).map_err(|error| match error {
        EmbedError::Unreadable { cause, .. } => failed(cause.to_string()),
        other => other.into(),
    })
}

struct Counted<'a, R> {
    source: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.progress.advance(count as u64).map_err(io::Error::other)?;
        Ok(count)
    }
}
