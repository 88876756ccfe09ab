//! Runs the evaluator as an embedder does.

use bunraku_ruby::{Embedder, Heap, Program, Stream};

/// Keeps what the code prints.
#[derive(Default)]
struct Recorder(Vec<u8>);

impl Embedder for Recorder {
    fn print(&mut self, _: Stream, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn random_bytes(&mut self, bytes: &mut [u8]) -> bool {
        bytes
            .iter_mut()
            .zip(1..)
            .for_each(|(byte, position): (_, u32)| *byte = position.wrapping_mul(151) as u8);
        true
    }
}

/// What `source` prints, and then how it fails, if it does.
fn output(file: &str, source: &str) -> String {
    let program = match Program::ruby(file, source.as_bytes()) {
        Ok(program) => program,
        Err(error) => return error.to_string(),
    };
    let (heap, mut recorder) = (Heap::new(), Recorder::default());
    let mut vm = heap.vm(&mut recorder);
    let failure = vm.run(&program).err().map(|error| vm.describe_error(&error));
    String::from_utf8_lossy(&recorder.0).into_owned() + &failure.unwrap_or_default()
}

/// Each snapshot is what Ruby 3.1 prints for the script.
#[test]
fn scripts() {
    insta::glob!("scripts/*.rb", |path| {
        let file = path.file_name().unwrap().to_string_lossy();
        insta::assert_snapshot!(output(&file, &std::fs::read_to_string(path).unwrap()));
    });
}
