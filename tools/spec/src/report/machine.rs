//! Reports for programs.

use std::io;

use bunraku_project::messages::printable;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use serde_json::{Value, json};

use super::{Example, Report, Status};

fn example_json(example: &Example) -> Value {
    let status = match example.status {
        Status::Passed => "passed",
        Status::Pending => "pending",
        Status::Failed | Status::Unsupported => "failed",
    };
    let mut entry = json!({
        "id": example.id,
        "description": example.description,
        "full_description": example.full_description,
        "status": status,
        "file_path": example.file,
        "line_number": example.line,
        "run_time": example.seconds,
        "pending_message": (example.status == Status::Pending).then_some(&example.message),
    });
    if example.status.is_failure() {
        entry["unsupported"] = (example.status == Status::Unsupported).into();
        entry["exception"] =
            json!({ "class": kind(example), "message": example.message, "backtrace": [] });
    }
    entry
}

fn kind(example: &Example) -> &'static str {
    if example.status == Status::Unsupported { "unsupported" } else { "failure" }
}

pub(super) fn json(report: &Report) -> String {
    let coverage = report.coverage.as_ref().map(|it| {
        json!({ "total": it.total, "percentage": it.percentage(), "least": it.least, "untouched": it.untouched })
    });
    let whole = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "messages": report.errors,
        "examples": report.examples.iter().map(example_json).collect::<Vec<_>>(),
        "summary": {
            "duration": report.seconds,
            "example_count": report.examples.len(),
            "failure_count": report.count(Status::Failed) + report.count(Status::Unsupported),
            "unsupported_count": report.count(Status::Unsupported),
            "pending_count": report.count(Status::Pending),
            "errors_outside_of_examples_count": report.errors.len(),
        },
        "summary_line": report.summary(),
        "coverage": coverage,
        "left_out": report.left_out,
    });
    format!("{whole}\n")
}

fn test_case(writer: &mut Writer<Vec<u8>>, example: &Example) -> io::Result<()> {
    let class = example.file.trim_start_matches("./").trim_end_matches(".rb").replace('/', ".");
    let (name, time) = (printable(&example.full_description), format!("{:.6}", example.seconds));
    let attributes = [
        ("classname", &class),
        ("name", &name),
        ("file", &printable(&example.file)),
        ("time", &time),
    ];
    let case = writer
        .create_element("testcase")
        .with_attributes(attributes.map(|(key, text)| (key, text.as_str())));
    let message = printable(&example.message);
    let gist = ("message", message.lines().next().unwrap_or_default());
    match example.status {
        Status::Passed => case.write_empty(),
        Status::Pending => case.write_inner_content(|inner| {
            inner.create_element("skipped").with_attribute(gist).write_empty().map(drop)
        }),
        Status::Failed | Status::Unsupported => case.write_inner_content(|inner| {
            let failure =
                inner.create_element("failure").with_attributes([gist, ("type", kind(example))]);
            failure.write_text_content(BytesText::new(&message)).map(drop)
        }),
    }
    .map(drop)
}

pub(super) fn junit(report: &Report) -> String {
    let is_too_low = report.coverage.as_ref().is_some_and(|it| it.is_too_low());
    let errors: Vec<_> = report
        .errors
        .iter()
        .cloned()
        .chain(is_too_low.then(|| "too few resources are covered".into()))
        .collect();
    let counts = [
        ("tests", (report.examples.len() + errors.len()).to_string()),
        ("skipped", report.count(Status::Pending).to_string()),
        (
            "failures",
            (report.count(Status::Failed) + report.count(Status::Unsupported)).to_string(),
        ),
        ("errors", errors.len().to_string()),
        ("time", format!("{:.6}", report.seconds)),
    ];
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    let written = writer
        .write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))
        .and_then(|()| {
            let suite = writer.create_element("testsuite").with_attribute(("name", "rspec"));
            let suite =
                suite.with_attributes(counts.iter().map(|(key, text)| (*key, text.as_str())));
            suite
                .write_inner_content(|writer| {
                    report.examples.iter().try_for_each(|example| test_case(writer, example))?;
                    errors.iter().try_for_each(|error| {
                        let case = writer
                            .create_element("testcase")
                            .with_attribute(("name", "outside of examples"));
                        let text = printable(error);
                        case.write_inner_content(|inner| {
                            inner
                                .create_element("error")
                                .write_text_content(BytesText::new(&text))
                                .map(drop)
                        })
                        .map(drop)
                    })
                })
                .map(drop)
        });
    written.expect("a vector takes all that is written");
    String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n"
}
