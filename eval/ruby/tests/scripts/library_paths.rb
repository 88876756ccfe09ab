%w[pathname].each { |library| require library }

require_relative "../prelude"

show do
  ["/a/b.tar.gz", "a", "/", "", "a/", "//a//b//", ".rc", "a.", "a.b/c", "..", ".a.b"].map { [File.basename(_1), File.basename(_1, ".*"), File.dirname(_1), File.extname(_1)] }
end
show do
  [
    File.basename("a.rb", ".rb"),
    File.basename(".rb", ".rb"),
    File.split("/a/b"),
    File.dirname("/a/b/c", 2),
    File.join("/a/", "/b", ["c", "d/"]),
    File.join("", "a"),
    File.join("a", ""),
    File.join("a//", "b"),
    File.join,
    File::SEPARATOR,
    File::ALT_SEPARATOR,
    File::PATH_SEPARATOR,
  ]
end
show { File.join("a", nil) }
show { File.basename(nil) }
show do
  [
    File.expand_path("../c/./d", "/a/b"),
    File.expand_path("/../a/"),
    File.absolute_path("~x", "/"),
    File.absolute_path?("a"),
    File.path("a"),
  ]
end
show do
  [%w[*.c a.c], %w[* .a], %w[a?c abc], %w[[a-c]x bx], %w[[^a] a], %w[* a/b], ["\\*", "*"], %w[{a,b} a], %w[*a*b xaxxb], ["[", "["], %w[**/c a/b/c]].map { [File.fnmatch?(_1, _2), File.fnmatch(_1, _2, File::FNM_PATHNAME | File::FNM_EXTGLOB | File::FNM_DOTMATCH)] }
end
show { ["/a/../b//c/", "a/./..", "../a/../..", "/..", ""].map { Pathname.new(_1).cleanpath.to_s } }
show do
  [%w[/a b], %w[a/ ../b], %w[/ ..], %w[. a], %w[a .], %w[.. ..], %w[a /b], %w[a/b ../../..], %w[/a ../../b], %w[a b/../c/], %w[a/. b], %w[./a ..], %w[a/ .]].map { (Pathname(_1) + _2).to_s }
end
show do
  p = Pathname("/a/b.c")
  [
    p,
    p.absolute?,
    p.relative?,
    p.root?,
    p.basename,
    p.basename(".*"),
    p.dirname,
    p.extname,
    p.parent,
    p.split,
    p.sub_ext(".d"),
    p.sub("a", "x"),
    p.join("d", "e"),
    p / "f",
    p.each_filename.to_a,
    p.ascend.to_a,
    p.descend.to_a,
    p == Pathname("/a/b.c"),
    p <=> Pathname("/a"),
    File.basename(p),
    p.relative_path_from("/a/x/y"),
    p.fnmatch?("*.c"),
    Pathname("x").expand_path("/a"),
    { p => 1 }[p.dup],
  ]
end
show { Pathname("/a").relative_path_from("b") }
show { Pathname.new(nil) }
show do
  [
    File.exist?("/no/such"),
    File.file?("/no/such"),
    File.directory?("/no/such"),
    File.size?("/no/such"),
    Dir.exist?("/no/such"),
    Dir.glob("/no/such/*"),
    Dir["/no/such"],
  ]
end
show { File.read("/no/such") }
show { File.open("/no/such") {} }
show { Dir.entries("/no/such") }
