//! URLs of the file server.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "puppet_url_without_modules",
    about: "The path of a `puppet://` URL starts with `modules/`, unless the server has a mount \
        point of its own.",
    bad: "$source = 'puppet:///ntp/ntp.conf'\n",
    good: "$source = 'puppet:///modules/ntp/ntp.conf'\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for token in file.tokens.iter() {
        if let Some(url) = token.string().and_then(|text| text.strip_prefix("puppet://"))
            && !url.split_once('/').is_some_and(|(_, path)| path.starts_with("modules/"))
        {
            report.add(token.span(), "the path of this URL does not start with `modules/`");
        }
    }
}
