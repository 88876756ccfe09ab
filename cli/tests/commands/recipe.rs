//! The workflow in `docs/ci.md`, with its steps run as a runner would, against a mock `gh`.

use bunraku_eval::node::read_value;
use bunraku_model::Source;
use bunraku_project::values::from_plain;
use serde_json::Value as Json;

use crate::diff::site;
use crate::repo::{Repo, Run};

/// What the mock `gh` does: it posts the comment, or is refused as a fork's token is.
const GH_POSTS: &str = r#"[ "$1 $2 $3 $GH_REPO" = "pr comment 7 a/b" ] && cp "$5" ../comment"#;
const GH_REFUSES: &str = "echo 'Resource not accessible by integration' >&2; exit 1";

const PUPPETFILE: &str = "mod 'm', git: '../remotes/m', tag: 'v1'";

fn workflow() -> Json {
    let page = include_str!("../../../docs/ci.md");
    let text = page.split("```yaml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    from_plain(&read_value(&Source::inline(text)).unwrap())
}

/// Runs a job's scripts in a folder, and tells whether all of them succeed. Artifacts are files in
/// `../runner`.
fn run_job(repo: &Repo, job: &Json, shard: &str, folder: &str) -> bool {
    let place = |name: &str| repo.path(&format!("../{name}")).display().to_string();
    let value = |expression: &str| match expression.trim_matches(['$', '{', '}', ' ']) {
        "github.base_ref" => "main",
        "matrix.shard" => shard,
        "strategy.job-total" => "2",
        "github.repository" => "a/b",
        "github.event.number" => "7",
        "github.token" | "vars.BUNRAKU_REPOSITORY" | "vars.BUNRAKU_COMMIT" => "x",
        other => panic!("no value for {other}"),
    };
    let scripts = job["steps"].as_array().unwrap().iter().filter(|step| step["run"].is_string());
    let succeeds = |step: &&Json| {
        let mut command = repo.program("bash", "-e -c");
        command.arg(step["run"].as_str().unwrap()).current_dir(repo.path(folder));
        command.env("PATH", format!("{}:{}", place("bin"), std::env::var("PATH").unwrap()));
        for name in ["HOME", "RUNNER_TEMP"] {
            command.env(name, place("runner"));
        }
        command.env("GITHUB_STEP_SUMMARY", place("summary"));
        for (name, expression) in step["env"].as_object().into_iter().flatten() {
            command.env(name, value(expression.as_str().unwrap()));
        }
        Run::of(&mut command, "").status == 0
    };
    scripts.filter(|step| !succeeds(step)).count() == 0
}

/// Whether the workflow is green for a pull request that writes some files, and its summary.
fn pull_request(files: &[(&str, &str)], gh: &str) -> (bool, String, Repo) {
    let repo = site("include m if $role == db { fail(old) }", &[("Puppetfile", PUPPETFILE)]);
    for tag in ["v1", "v2"] {
        repo.release(
            "m",
            tag,
            &[("manifests/init.pp", &format!("class m {{ notify {{ {tag}: }} }}"))],
        );
    }
    repo.git("branch topic");
    repo.write("manifests/theirs.pp", "notify { theirs: }");
    repo.commit();
    ["update-ref refs/remotes/origin/main HEAD", "checkout -q topic"]
        .iter()
        .for_each(|it| repo.git(it));
    files.iter().for_each(|(name, text)| repo.write(name, text));
    repo.commit();
    repo.script("../bin/gh", gh);
    let binary = env!("CARGO_BIN_EXE_bunraku");
    repo.script("../bin/cargo", &format!(r#"mkdir -p "$8/bin" && ln -s '{binary}' "$8/bin/$9""#));
    repo.write("../runner/.keep", "");
    repo.write("../summary", "");
    let jobs = &workflow()["jobs"];
    let runs = [
        ("binary", "", "../runner"),
        ("diff", "1", "."),
        ("diff", "2", "."),
        ("report", "", "../runner"),
    ];
    let results = runs.map(|(job, shard, folder)| run_job(&repo, &jobs[job], shard, folder));
    (results == [true; 4], repo.read("../summary"), repo)
}

#[test]
fn a_change_is_posted_as_one_report() {
    let (is_green, summary, repo) =
        pull_request(&[("manifests/mine.pp", "notify { mine: }")], GH_POSTS);
    assert!(
        is_green && summary.starts_with("## 0 newly failing, 2 changed, 1 failing as before"),
        "{summary}"
    );
    assert!(summary.contains("2 nodes: `Notify[mine]` added") && !summary.contains("theirs"));
    assert_eq!(repo.read("../comment"), summary);
    assert!(repo.read("../runner/diff.html").contains("Notify[mine]"));
}

#[test]
fn neither_a_fork_nor_a_comment_in_the_puppetfile_fails_it() {
    let (is_green, summary, _) =
        pull_request(&[("Puppetfile", &format!("{PUPPETFILE} # why"))], GH_REFUSES);
    assert!(is_green && summary.contains("2 unchanged"), "{summary}");
}

#[test]
fn a_new_failure_fails_it_and_is_still_posted() {
    let (is_green, _, repo) = pull_request(&[("manifests/z.pp", "include nope")], GH_POSTS);
    assert!(!is_green && repo.read("../comment").starts_with("## 2 newly failing"));
}

#[test]
fn a_bump_of_a_module_is_a_change() {
    let (is_green, summary, _) =
        pull_request(&[("Puppetfile", &PUPPETFILE.replace("v1", "v2"))], GH_POSTS);
    assert!(is_green && summary.contains("`Notify[v2]` added"), "{summary}");
}
