//! `environment.conf`.

use bunraku_model::{Diagnostic, Result, Source, error, warning};
use bunraku_primitives::text::is_word_byte;

use super::Options;
use super::settings::Settings;
use crate::host::{Host, path};

const KNOWN: [&str; 7] = [
    "modulepath",
    "manifest",
    "config_version",
    "environment_timeout",
    "environment_data_provider",
    "static_catalogs",
    "rich_data",
];

/// Where an environment keeps its code.
pub(super) struct Conf {
    pub(super) manifest: String,
    pub(super) modulepath: Vec<String>,
    pub(super) data_provider: Option<String>,
    pub(super) warnings: Vec<Diagnostic>,
}

impl Conf {
    pub(super) fn read(host: &dyn Host, options: &Options, settings: &Settings) -> Result<Conf> {
        let file = path::join(&options.root, "environment.conf");
        let source = super::files::read_source(host, &file)?.unwrap_or_else(|| Source::inline(""));
        let (mut manifest, mut modulepath) =
            ("manifests".to_owned(), "modules:$basemodulepath".to_owned());
        let (mut data_provider, mut warnings) = (None, Vec::new());
        let mut in_main = true;
        for (number, line) in (1..).zip(source.text().lines().map(str::trim)) {
            let place = || source.place(source.line_span(number));
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if let Some(section) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                in_main = section == "main";
                continue;
            }
            let setting =
                line.split_once('=').map(|(key, value)| (key.trim_end(), value.trim_start()));
            let is_word = |key: &str| key.bytes().all(is_word_byte);
            let Some((key, value)) = setting.filter(|(key, _)| is_word(key)) else {
                let mut error =
                    error!(BadEnvironment, "this line is not `setting = value`").at(place());
                if line.starts_with('\u{feff}') {
                    error = error.hint(
                        "the file starts with a byte-order mark, which Puppet refuses: save it \
                         without",
                    );
                }
                return Err(error);
            };
            let value = value.strip_prefix(['"', '\'']).unwrap_or(value);
            let value = value.strip_suffix(['"', '\'']).unwrap_or(value).to_owned();
            match key {
                "manifest" if in_main => manifest = value,
                "modulepath" if in_main => modulepath = value,
                "environment_data_provider" if in_main => data_provider = Some(value),
                _ if in_main && KNOWN.contains(&key) => {}
                _ => {
                    let ignored =
                        warning!(BadEnvironment, "the setting '{key}' has no effect here");
                    warnings.push(ignored.at(place()).suggest(key, KNOWN));
                }
            }
        }

        let absolute =
            |entry: &str| path::normalize(&path::join(&options.root, entry)).into_owned();
        let manifest = absolute(&interpolate(&manifest, options, settings)?);
        let entries = match &options.modulepath {
            Some(given) => given.clone(),
            None => {
                interpolate(&modulepath, options, settings)?.split(':').map(str::to_owned).collect()
            }
        };
        let expand = |entry: &String| match entry.contains(['*', '?', '[', '{']) {
            true => host.glob(&absolute(entry)),
            false => Ok(vec![absolute(entry)]),
        };
        let folders = entries.iter().filter(|entry| !entry.is_empty()).map(expand);
        let modulepath = folders.collect::<Result<Vec<_>>>()?.concat();
        Ok(Conf { manifest, modulepath, data_provider, warnings })
    }
}

/// Replaces `$setting` and `${setting}`.
fn interpolate(value: &str, options: &Options, settings: &Settings) -> Result<String> {
    let mut pieces = value.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) =
            piece.strip_prefix('{').and_then(|inner| inner.split_once('}')).unwrap_or_else(|| {
                piece.split_at(
                    piece
                        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                        .unwrap_or(piece.len()),
                )
            });
        if name == "basemodulepath" {
            text.push_str(&options.basemodulepath.join(":"));
        } else {
            let unknown =
                || error!(BadEnvironment, "environment.conf uses '${name}', which is no setting");
            text.push_str(&settings.all().get(name).ok_or_else(unknown)?.to_string());
        }
        text.push_str(rest);
    }
    Ok(text)
}
