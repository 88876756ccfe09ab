//! The arguments of the commands that work on files.

use bunraku_check::{Exclude, Selection};
use bunraku_model::{Dialect, Result};
use bunraku_project::config::{Config, ConfigChoice};
use bunraku_project::files;
use clap::Args;

#[derive(Args)]
pub struct FileArgs {
    /// Files and folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<String>,
    /// The name of standard input in messages; its ending tells the kind of file
    #[arg(long, value_name = "NAME")]
    stdin_name: Option<String>,
    /// Leave out what matches this pattern, written as in .gitignore
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
}

impl FileArgs {
    /// The files and their dialect, under the `bunraku.toml` that governs the first path.
    pub fn open(
        &self,
        file: &ConfigChoice,
        given: Option<Dialect>,
    ) -> Result<(Selection, Dialect)> {
        let config = Config::load(file, &files::absolute(&self.paths[0]))?;
        let exclude = Exclude::new(&config, &self.exclude)?;
        let (paths, stdin_name) = (self.paths.clone(), self.stdin_name.clone());
        Ok((Selection { paths, stdin_name, exclude }, config.dialect(given)?))
    }
}
