//! A language server for Puppet manifests, EPP templates and Hiera data.
//!
//! One thread answers the editor from the [index of names](bunraku_check::index), and never waits
//! for a compile. A second one compiles a node after each edit, and hands over what the code came
//! to. The server holds no rule of the language: those are in the crates that it calls.
//!
//! ```no_run
#![doc = include_str!("../examples/serve.rs")]
//! ```

mod completion;
mod cursor;
mod diagnostics;
mod edits;
mod hover;
mod markdown;
mod navigation;
mod nodes;
mod positions;
mod protocol;
mod repository;
mod server;
mod signatures;
mod values;

use std::sync::Arc;

use bunraku_model::{Result, error};
use bunraku_project::{NodeOptions, Project, ProjectOptions};
pub use lsp_server::Connection;

/// Says which nodes a project has, beyond those of its `bunraku.toml`.
pub type NodesOf = dyn Fn(&Project) -> Result<NodeOptions> + Send + Sync;

/// What the user says of the project that the editor opens.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// Where the code is. Without an environment, that is the folder which the editor names.
    pub project: ProjectOptions,
    /// The nodes. This is asked again whenever the project is opened anew.
    pub nodes: Arc<NodesOf>,
    /// The node whose values are shown, until the editor sets another. Without one, each file has
    /// the first node whose compile reads it.
    pub node: Option<String>,
}

impl Default for Settings {
    fn default() -> Settings {
        let project = ProjectOptions { quiet: true, ..ProjectOptions::default() };
        Settings { project, nodes: Arc::new(|_| Ok(NodeOptions::default())), node: None }
    }
}

/// Serves one editor, from its `initialize` to its `exit`. It is an error to go without `shutdown`.
pub fn serve(connection: &Connection, settings: Settings) -> Result<()> {
    server::run(connection, settings)
        .map_err(|fault| error!(BadArgument, "the editor broke off the protocol: {fault}"))
}

/// [`serve`] on standard input and output.
pub fn serve_stdio(settings: Settings) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    serve(&connection, settings)?;
    drop(connection);
    threads.join().map_err(|cause| error!(Unwritable, "cannot talk to the editor: {cause}"))
}
