//! Objects in an S3 bucket, by presigned requests.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};
use rusty_s3::actions::ListObjectsV2;
use rusty_s3::{Bucket, Credentials, S3Action};
use ureq::http::{Response, StatusCode};
use ureq::{Agent, AsSendBody, Body};

use crate::{Entry, MOST_OBJECTS, ObjectError, Objects, Obstacle, Result, Streams, check_count};

/// How long a signature holds. It must outlast the difference between two clocks.
const VALIDITY: Duration = Duration::from_secs(900);
/// A listing is the first request, so this is how long a silent server holds up a command.
const FIRST_ANSWER: Duration = Duration::from_secs(10);
const LARGEST_PAGE: u64 = 8 << 20;
const LARGEST_COMPLAINT: u64 = 16 << 10;
const CHECKSUM: &str = "content-md5";

type Answer = std::result::Result<Response<Body>, ureq::Error>;

/// A bucket, or the part of one under a prefix.
pub struct S3 {
    /// The HTTP client.
    pub agent: Agent,
    /// The bucket and its server.
    pub bucket: Bucket,
    /// Empty, or ending in `/`.
    pub prefix: String,
    /// Always given: none are looked for.
    pub credentials: Credentials,
}

impl Objects for S3 {
    fn prepare(&self) -> Result<()> {
        match self.page("control/", None) {
            Err(error) if error.obstacle == Obstacle::Absent => {
                let action = self.bucket.create_bucket(&self.credentials);
                let answer = self.agent.put(action.sign(VALIDITY).as_str()).send(action.body());
                // Another device or instance may have made it since, which S3 answers with 409.
                let made = self.body(answer, LARGEST_COMPLAINT);
                made.map(drop).or_else(|error| self.page("control/", None).map(drop).or(Err(error)))
            }
            listed => listed.map(drop),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let (mut entries, mut token) = (Vec::new(), None);
        for _ in 0..MOST_OBJECTS / 100 {
            let (page, next) = self.page(folder, token)?;
            entries.extend(page);
            check_count(&entries)?;
            token = next;
            if token.is_none() {
                return Ok(entries);
            }
        }
        Err(Obstacle::Lasting.because("its listing does not end"))
    }

    fn get(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let key = self.key(name);
        let url = self.bucket.get_object(Some(&self.credentials), &key).sign(VALIDITY);
        self.body_if_any(self.agent.get(url.as_str()).call(), limit)
    }

    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.upload(name, bytes, Md5::new_with_prefix(bytes))
    }

    fn delete(&self, name: &str) -> Result<()> {
        let key = self.key(name);
        let url = self.bucket.delete_object(Some(&self.credentials), &key).sign(VALIDITY);
        self.body_if_any(self.agent.delete(url.as_str()).call(), LARGEST_COMPLAINT).map(drop)
    }
}

impl Streams for S3 {
    fn put_file(&self, name: &str, file: &File) -> Result<()> {
        let unread = |error| Obstacle::Lasting.because(format!("cannot read an upload: {error}"));
        self.upload(name, file, checksum(file).map_err(unread)?)
    }

    fn read(&self, name: &str, range: Range<u64>) -> Result<Option<Box<dyn Read + Send>>> {
        let key = self.key(name);
        let url = self.bucket.get_object(Some(&self.credentials), &key).sign(VALIDITY);
        let wanted = format!("bytes={}-{}", range.start, range.end - 1);
        match self.agent.get(url.as_str()).header("range", wanted).call() {
            Ok(response) if response.status().is_success() => {
                if response.status() != StatusCode::PARTIAL_CONTENT && range.start > 0 {
                    return Err(Obstacle::Lasting.because("it does not serve ranges"));
                }
                Ok(Some(Box::new(response.into_body().into_reader().take(range.end - range.start))))
            }
            // The object is shorter than it should be.
            Ok(response) if response.status() == StatusCode::RANGE_NOT_SATISFIABLE => {
                Ok(Some(Box::new(io::empty())))
            }
            answer => self.body_if_any(answer, 0).map(|_| None),
        }
    }
}

impl S3 {
    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// A bucket with Object Lock takes nothing without a checksum, and MD5 is the one that all know.
    fn upload(&self, name: &str, content: impl AsSendBody, checksum: Md5) -> Result<()> {
        let (key, checksum) = (self.key(name), BASE64_STANDARD.encode(checksum.finalize()));
        let mut action = self.bucket.put_object(Some(&self.credentials), &key);
        action.headers_mut().insert(CHECKSUM, &checksum);
        let request = self.agent.put(action.sign(VALIDITY).as_str()).header(CHECKSUM, &checksum);
        self.body(request.send(content), LARGEST_COMPLAINT).map(drop)
    }

    /// One page of a listing, and the token for the next.
    fn page(&self, folder: &str, token: Option<String>) -> Result<(Vec<Entry>, Option<String>)> {
        let mut action = self.bucket.list_objects_v2(Some(&self.credentials));
        action.with_prefix(self.key(folder));
        if let Some(token) = token {
            action.with_continuation_token(token);
        }
        let request = self.agent.get(action.sign(VALIDITY).as_str()).config();
        let answer = request.timeout_recv_response(Some(FIRST_ANSWER)).build().call();
        let text = String::from_utf8(self.body(answer, LARGEST_PAGE)?).ok();
        let page = (text.and_then(|text| ListObjectsV2::parse_response(&text).ok()))
            .ok_or_else(|| Obstacle::Lasting.because("its answer is not an S3 listing"))?;
        let entries = page.contents.into_iter().filter_map(|object| {
            // Consoles keep an empty object for each folder.
            let name =
                object.key.strip_prefix(&self.prefix).filter(|_| !object.key.ends_with('/'))?;
            let stamp = [object.etag, object.last_modified].into_iter().flatten().collect();
            Some(Entry { name: name.to_owned(), size: object.size.unwrap_or(0), stamp })
        });
        Ok((entries.collect(), page.next_continuation_token))
    }

    fn body_if_any(&self, answer: Answer, limit: u64) -> Result<Option<Vec<u8>>> {
        match answer {
            Ok(response) if response.status() == StatusCode::NOT_FOUND => Ok(None),
            answer => self.body(answer, limit).map(Some),
        }
    }

    fn body(&self, answer: Answer, limit: u64) -> Result<Vec<u8>> {
        let response = answer.map_err(|error| self.unanswered(error))?;
        let (status, region) = (response.status(), self.other_region(&response));
        let limit = if status.is_success() { limit } else { LARGEST_COMPLAINT };
        let length = response.body().content_length().unwrap_or(0);
        let mut bytes = Vec::with_capacity(length.min(limit) as usize);
        (response.into_body().into_reader().take(limit).read_to_end(&mut bytes))
            .map_err(|error| self.unanswered(error.into()))?;
        match region {
            _ if status.is_success() => Ok(bytes),
            Some(region) => Err(Obstacle::Lasting.because(format!("the bucket is in {region}"))),
            None => Err(self.complaint(status, &bytes)),
        }
    }

    /// Amazon answers a request for the wrong region with 301 or 400, and names the right one.
    fn other_region(&self, response: &Response<Body>) -> Option<String> {
        let region = response.headers().get("x-amz-bucket-region")?.to_str().ok()?;
        let is_word = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        let is_cause = matches!(response.status().as_u16(), 301 | 400);
        (is_cause && region != self.bucket.region() && region.len() <= 32)
            .then(|| format!("the region {region}"))
            .filter(|_| region.bytes().all(is_word))
    }

    fn unanswered(&self, error: ureq::Error) -> ObjectError {
        crate::unanswered(&self.server(), error)
    }

    /// Takes the error's code alone: the rest may repeat the key's id and the signature.
    fn complaint(&self, status: StatusCode, body: &[u8]) -> ObjectError {
        let body = String::from_utf8_lossy(body);
        let code = (body.split_once("<Code>").and_then(|(_, rest)| rest.split_once("</Code>")))
            .map(|(code, _)| code)
            .filter(|code| code.len() <= 48 && code.bytes().all(|byte| byte.is_ascii_alphabetic()))
            .or(status.canonical_reason())
            .unwrap_or_default();
        let obstacle = match (status.as_u16(), code) {
            (507, _) | (_, "QuotaExceeded") => Obstacle::Full,
            (408 | 429 | 500 | 502..=504, _)
            | (_, "RequestTimeout" | "OperationAborted" | "BadDigest") => Obstacle::Passing,
            (404, _) => Obstacle::Absent,
            (401 | 403, _) | (_, "ExpiredToken" | "InvalidToken") => Obstacle::Denied,
            _ => Obstacle::Lasting,
        };
        obstacle.because(format!("{} answered {} {code}", self.server(), status.as_u16()))
    }

    fn server(&self) -> String {
        self.bucket.base_url().origin().ascii_serialization()
    }
}

/// Leaves the file at its start.
fn checksum(mut file: &File) -> io::Result<Md5> {
    let (mut reader, mut checksum) = (BufReader::new(file), Md5::new());
    while let piece @ [_, ..] = reader.fill_buf()? {
        let length = piece.len();
        checksum.update(piece);
        reader.consume(length);
    }
    file.rewind()?;
    Ok(checksum)
}
