//! Hides QR codes that are drawn as text. Any may hold a secret, and the scrubber knows only a kit's.

/// Well over the widest code, at three bytes to a module.
const LONGEST_ROW: usize = 1024;
const FEWEST_MODULES: usize = 21;
const HIDDEN: &[u8] = b"[QR code hidden]\n";

/// Takes text in pieces, and holds back only an unfinished line.
#[derive(Default)]
pub(crate) struct QrFilter {
    line: Vec<u8>,
}

impl QrFilter {
    pub(crate) fn whole(text: &[u8]) -> Vec<u8> {
        Self::default().finish(text)
    }

    pub(crate) fn push(&mut self, text: &[u8]) -> Vec<u8> {
        let mut shown = Vec::with_capacity(text.len());
        for part in text.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(part);
            if part.ends_with(b"\n") || self.line.len() > LONGEST_ROW {
                self.end_line(&mut shown);
            }
        }
        shown
    }

    pub(crate) fn finish(mut self, last: &[u8]) -> Vec<u8> {
        let mut shown = self.push(last);
        self.end_line(&mut shown);
        shown
    }

    fn end_line(&mut self, shown: &mut Vec<u8>) {
        shown.extend_from_slice(if is_row(&self.line) { HIDDEN } else { &self.line });
        self.line.clear();
    }
}

/// Half blocks tell a row from a progress bar.
fn is_row(line: &[u8]) -> bool {
    str::from_utf8(line).is_ok_and(|line| {
        let mut runs = line.split(|it| !matches!(it, ' ' | '█' | '▀' | '▄'));
        runs.any(|run| run.contains(['▀', '▄']) && run.trim().chars().count() >= FEWEST_MODULES)
    })
}
