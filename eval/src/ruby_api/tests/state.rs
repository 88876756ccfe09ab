//! Files that functions keep in the server's state folder.

use super::{node, open};

const FILE: &str = "lib/puppet/functions/keep.rb";
const KEEP: &str = "Puppet::Functions.create_function(:keep) do
      def keep(name, value)
        file = File.join(Puppet[:vardir], name)
        return [File.read(file), Dir.children(File.dirname(file))] if File.exist?(file)
        FileUtils.mkdir_p(File.dirname(file))
        File.open(file, 'w', 0o600) { |stream| stream.write(value) }
        File.write(file, '!', mode: 'a')
        File.chown(File.stat(Puppet[:vardir]).uid, nil, file)
        value
      end
    end";

#[test]
fn they_last_for_one_compile() {
    let environment = open("", &[(FILE, KEEP)]);
    for _ in 0..2 {
        let kept = environment.evaluate(&node(), "[keep('a/b/c', x), keep('a/b/c', y)]");
        assert_eq!(kept.result.unwrap().to_string(), "[x, [x!, [c]]]");
    }
}

#[test]
fn they_have_an_owner_and_a_mode_and_can_be_removed() {
    let template = "<% require 'find'; Dir.chdir(Puppet[:vardir]) do
        FileUtils.mkdir('a', mode: 0o770)
        File.open('a/b', File::RDWR | File::CREAT, 0o606) { |file| file.flock(File::LOCK_EX) }
        %w[a/c a/d a/e].each { |name| File.write(name, '') }
        File.chmod(0o400, 'a/c')
        File.unlink('a/e')
        Find.find('a') do |path| stat = File.stat(path)
      %><%= path %> <%= stat.mode.to_s(8) %> <%= Etc.getpwuid(stat.uid).name %>,<% end end %>";
    let text = open("", &[("templates/t.erb", template)]).evaluate(&node(), "template('m/t.erb')");
    assert_eq!(
        text.result.unwrap().to_string(),
        "a 40770 puppet,a/b 100600 puppet,a/c 100400 puppet,a/d 100640 puppet,"
    );
}

#[test]
fn no_other_folder_takes_them() {
    let kept = open("", &[(FILE, KEEP)]).evaluate(&node(), "keep('../beside/c', x)");
    assert_eq!(kept.result.unwrap_err().code, "unsupported");
}
