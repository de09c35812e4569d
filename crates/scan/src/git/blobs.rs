//! Streams blobs out of one long-lived `git cat-file`.

use std::io::{self, BufRead, BufReader, Read, Take, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use super::Git;
use crate::content::Content;

/// One thread's access to a repository's blobs.
pub(super) struct Blobs<'a> {
    git: Git<'a>,
    running: Option<Batch>,
}

/// A blob being read.
pub(super) struct Blob<'a> {
    batch: &'a mut Batch,
    id: &'a str,
}

struct Batch {
    child: Child,
    requests: ChildStdin,
    /// Limited to what is left of the current blob.
    replies: Take<BufReader<ChildStdout>>,
}

impl<'a> Blobs<'a> {
    pub(super) fn new(git: Git<'a>) -> Self {
        Self { git, running: None }
    }

    /// Git ends on a damaged object, so after any failure the next blob gets a new process.
    pub(super) fn open<'b>(&'b mut self, id: &'b str) -> io::Result<Blob<'b>> {
        let unbroken = self.running.take().filter(|batch| batch.replies.limit() == 0);
        let mut batch = unbroken.map_or_else(|| Batch::start(self.git), Ok)?;
        batch.request(id)?;
        Ok(Blob { batch: self.running.insert(batch), id })
    }
}

impl Batch {
    fn start(git: Git<'_>) -> io::Result<Self> {
        let mut command = git.command(&["cat-file", "--batch"]);
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let requests = child.stdin.take().expect("stdin was piped");
        let replies = BufReader::new(child.stdout.take().expect("stdout was piped")).take(0);
        Ok(Self { child, requests, replies })
    }

    fn request(&mut self, id: &str) -> io::Result<()> {
        self.requests.write_all(format!("{id}\n").as_bytes())?;
        // A line end follows each blob, and then comes `ID blob SIZE`, or `ID missing`.
        let mut header = String::new();
        while header.trim().is_empty() && self.replies.get_mut().read_line(&mut header)? > 0 {}
        let size = header.trim_end().split_once(" blob ").and_then(|(_, size)| size.parse().ok());
        self.replies.set_limit(size.ok_or(io::ErrorKind::NotFound)?);
        Ok(())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // It only reads, and may be waiting to write a blob that nobody wants any more.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Read for Blob<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.batch.replies.read(buffer)? {
            0 if self.batch.replies.limit() > 0 && !buffer.is_empty() => {
                Err(io::ErrorKind::UnexpectedEof.into())
            }
            count => Ok(count),
        }
    }
}

impl Content for Blob<'_> {
    fn restart(&mut self) -> io::Result<()> {
        io::copy(self, &mut io::sink())?;
        self.batch.request(self.id)
    }
}
