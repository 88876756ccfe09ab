//! Bytes that are put aside: in memory while they are few, and then in a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use rustc_hash::FxHashMap;

/// This many bytes are gathered before they go to the file.
const BUFFER_BYTES: usize = 4 << 20;
/// Nodes share most of their resources. Forgetting which are known only costs room in the file.
const MOST_REMEMBERED: usize = 200_000;

/// Where some bytes lie in a spool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Extent {
    pub(super) start: u64,
    pub(super) len: u64,
}

#[derive(Default)]
pub(super) struct Spool {
    /// It has no name, so no one else can open it, and it goes when the process does.
    file: Option<File>,
    written: u64,
    buffer: Vec<u8>,
    known: FxHashMap<u128, Extent>,
}

impl Spool {
    pub(super) fn put(&mut self, bytes: &[u8], hash: u128) -> io::Result<Extent> {
        if let Some(extent) = self.known.get(&hash) {
            return Ok(*extent);
        }
        if self.buffer.len() >= BUFFER_BYTES {
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(tempfile::tempfile()?),
            };
            file.seek(SeekFrom::Start(self.written))?;
            file.write_all(&self.buffer)?;
            self.written += self.buffer.len() as u64;
            self.buffer.clear();
        }
        if self.known.len() == MOST_REMEMBERED {
            self.known.clear();
        }
        let start = self.written + self.buffer.len() as u64;
        let extent = Extent { start, len: bytes.len() as u64 };
        self.buffer.extend_from_slice(bytes);
        self.known.insert(hash, extent);
        Ok(extent)
    }

    pub(super) fn get(&mut self, extent: Extent) -> io::Result<Vec<u8>> {
        let len = extent.len as usize;
        match &mut self.file {
            Some(file) if extent.start < self.written => {
                let mut bytes = vec![0; len];
                file.seek(SeekFrom::Start(extent.start))?;
                file.read_exact(&mut bytes)?;
                Ok(bytes)
            }
            _ => Ok(self.buffer[(extent.start - self.written) as usize..][..len].to_vec()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_come_back_from_the_file_and_equal_ones_are_kept_once() {
        let mut spool = Spool::default();
        let blocks: Vec<_> = (0..5).map(|byte| vec![byte; BUFFER_BYTES / 2]).collect();
        let mut put = |block: &Vec<u8>| spool.put(block, block[0].into()).unwrap();
        let extents: Vec<_> = blocks.iter().map(&mut put).collect();
        assert_eq!(put(&blocks[1]), extents[1]);
        assert!(spool.file.is_some());
        for (block, extent) in blocks.iter().zip(extents) {
            assert!(spool.get(extent).unwrap() == *block);
        }
    }
}
