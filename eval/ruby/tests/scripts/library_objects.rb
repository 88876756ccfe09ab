%w[English etc fileutils forwardable json net/http open3 ostruct pathname pp set singleton tempfile timeout].each { |library| require library }

require_relative "../prelude"

show do
  s = Set.new([2, 1, 2])
  s << 3
  [
    s.to_a,
    s.size,
    s.include?(1),
    s.add?(1),
    s.add?(4).size,
    s.delete?(9),
    s.delete(4).to_s,
    s.empty?,
    s === 1,
    s.first,
    s.sort,
    s.join("-"),
    Set.new([1]) { _1 * 2 },
    Set.new(1..2),
    Set.new,
  ]
end
show do
  s = Set[1, 2]
  [
    s & [2, 1, 3],
    s | [3],
    s - [1],
    s ^ [2, 3],
    s + s,
    s <= s,
    s < s,
    s > Set[1],
    s.disjoint?([3]),
    s.intersect?(Set[1]),
    s == Set[2, 1],
    s <=> Set[1],
    s <=> Set[5],
    [s, Set[2, 1]].uniq.size,
    Set[s, 3].flatten,
    s.to_set.equal?(s),
  ]
end
show do
  s = Set[1, 2, 3]
  t = s.dup
  [
    t.reject!(&:nil?),
    t.select!(&:odd?).to_a,
    t.map!(&:succ).to_a,
    t.merge([9]).to_a,
    t.subtract([2]).to_a,
    t.delete_if { _1 > 5 }.to_a,
    t.replace([7]).to_a,
    t.clear,
    s,
    s.classify(&:odd?),
    s.select(&:odd?),
  ]
end
show { Set.new(1) }
show { Set[1].subset?([1]) }
show { (Set[1].freeze << 2 rescue $!.class) }
show do
  o = OpenStruct.new("a" => 1)
  o.b = 2
  o[:c] = 3
  [
    o,
    o.a,
    o.z,
    o["b"],
    o.to_h,
    o.respond_to?(:a),
    o.respond_to?(:z),
    o.respond_to?(:a=),
    o.dig(:a),
    o == o.dup,
    o.each_pair.to_a,
    o.delete_field(:a),
    o.to_s,
    OpenStruct.new,
  ]
end
show do
  o = OpenStruct.new(name: 1, hash: 2, display: 3, method: 4)
  p = o.dup
  p.name = 5
  [o.name, o.hash, o.display, o.method]
end
show do
  c = Class.new { extend Forwardable; def_delegators :@a, :size, :map; def_delegator :list, :first, :head; delegate [:last] => :@a; def initialize = @a = [1, 2]; def list = [7] }.new
  [c.size, c.map { _1 * 2 }, c.head, c.last]
end
show do
  c = Class.new { include Singleton }
  [c.instance.equal?(c.instance), (c.new rescue $!.class), (c.instance.dup rescue $!.class)]
end
show { [Timeout.timeout(5) { _1 }, Timeout::Error.superclass] }
show do
  [
    { a: [1, "b"] }.pretty_inspect,
    { "k" * 40 => ["v" * 30] * 3, b: { c: 1 } }.pretty_inspect,
    PP.pp([1], +""),
  ]
end
show do
  [
    Set[1].to_json,
    Set[1].to_a.to_json,
    Pathname("a").to_json,
    [OpenStruct.new(a: 1)].flatten.size,
    Array(Set[1]),
    [*Set[1]],
    OpenStruct.new(test: 1, format: 2).then { [_1.test, _1.format] },
    OpenStruct.new.test,
  ]
end
show do
  [
    (1..40).to_a.pretty_inspect,
    { "a" => "x" * 80, "b" => "l1\nl2", "c" => { "d" * 60 => [1, 2, 3] * 3 } }.pretty_inspect,
    [["a" * 72, 1]].pretty_inspect,
    [["a" * 70], 1].pretty_inspect,
    ("line one\n" * 9).pretty_inspect,
  ]
end
show { e = Set[1, 2].each; s = Set[Set[1]]; [e.next, e.next, s.flatten!, s.flatten!] }
