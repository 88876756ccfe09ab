require_relative "../prelude"

show do
  a = [1, 2, 3, 4]
  [
    a.all?,
    a.all?(Integer),
    a.any?(3..),
    a.none?(&:nil?),
    a.one?(2),
    [nil, 1].one?,
    [].all?,
    [nil].any?,
    [false].none?,
  ]
end
show do
  a = [1, 2, 3, 4]
  [
    a.find(&:even?),
    a.detect(-> { 0 }) { false },
    a.filter_map { _1 * 2 if _1.odd? },
    a.flat_map { [_1, [_1]] },
    a.partition(&:odd?),
    a.group_by(&:odd?),
    a.take_while { _1 < 3 },
    a.drop_while { _1 < 3 },
  ]
end
show do
  a = [1, 2, 3, 4]
  [
    a.inject(:+),
    a.inject(10, :-),
    a.inject { _1 * _2 },
    a.reduce([]) { |m, x| [x] + m },
    [].inject(:+),
    a.inject("+"),
    a.each_with_object([]) { |x, m| m << x },
  ]
end
show do
  [
    [1, 2].sum,
    [0.1] * 10,
    ([0.1] * 10).sum,
    [1, 2.5].sum,
    %w[a b].sum(""),
    [[1], [2]].sum([]),
    [1, 2].sum { _1 * 2 },
    [2**62, 2**62, 2**62].sum,
    [1e308, 1e308, -1e308].sum,
    [].sum(0.0),
  ]
end
show { ["a"].sum }
show { [1, nil].sum }
show do
  a = [3, 1, 4, 1, 5]
  [
    a.min,
    a.max,
    a.minmax,
    a.min(2),
    a.max(2),
    a.min { |x, y| y <=> x },
    a.min_by { -_1 },
    a.max_by { -_1 },
    a.minmax_by { -_1 },
    [].min,
    [].minmax,
    a.min_by(2) { -_1 },
    a.max(0),
  ]
end
show do
  a = (0...20).to_a
  [
    a.min_by(4) { _1 % 3 },
    a.max_by(4) { _1 % 3 },
    a.min_by(2) { _1 % 2 },
    a.max_by(9) { _1 % 5 },
    a.max_by { _1 % 3 },
    a.minmax_by { _1 % 3 },
  ]
end
show { [1].min(-1) }
show { [nil, 1].max }
show { [1, "a"].dup.min }
show { [1, "a"].each.max }
show { [[2, "a"], [1, nil]].sort_by { _1[1] } }
show do
  a = [1, 2, 3, 4, 5]
  [
    a.each_slice(2).to_a,
    a.each_cons(4).to_a,
    a.each_cons(9).to_a,
    a.each_slice(2) {},
    a.each_cons(2) {},
    a.each_slice(2).size,
    a.each_cons(2).size,
  ]
end
show { [1].each_slice(0) }
show { [1].each_cons(0) }
show do
  a = [1, 2, 4, 5, 7]
  [
    a.chunk(&:even?).to_a,
    a.chunk_while { _1 + 1 == _2 }.to_a,
    a.slice_when { _1 + 1 < _2 }.to_a,
    a.slice_before(&:even?).to_a,
    a.slice_after(4).to_a,
    a.chunk { _1 == 4 ? nil : :_alone }.to_a,
    [].slice_when { 1 }.to_a,
  ]
end
show do
  [
    %w[a b a].tally,
    %w[a].tally({ "a" => 2 }),
    %w[ab cd].grep(/a/),
    %w[ab cd].grep_v(/a/),
    %w[ab cd].grep(/(.)d/) { $1 },
    [1, "a"].grep(Integer) { _1 + 1 },
  ]
end
show { [[1, 2].zip([3], [4, 5, 6]), [1, 2].zip(1..), [1].zip, [1].zip([2]) {}, (1..2).zip("a".."z")] }
show { [1].zip(1) }
show do
  [
    [1, 2].cycle.first(5),
    [].cycle.first(1),
    [1].cycle(-1).to_a,
    (1..2).cycle(2).to_a,
    [1].chain([2], 3..4).to_a,
    ([1].each + [2]).to_a,
  ]
end
show do
  e = Class.new { include Enumerable; def each; yield 1; yield 2, 3; yield; end }.new
  [
    e.to_a,
    e.map { |x| x },
    e.map { |*x| x },
    e.select { |x| x },
    e.first,
    e.first(2),
    e.include?([2, 3]),
    e.each_with_index.to_a,
    e.count,
    e.each_entry.to_a,
    e.compact,
    e.find_index(nil),
    e.take_while { |x| x.is_a?(Integer) },
  ]
end
show do
  e = Class.new { include Enumerable; attr_reader :log; def each; yield 1; yield 2; rescue Exception; @log = :rescued; ensure; @log ||= :ensured; end }.new
  [e.first, e.log]
end
show do
  [
    %w[a b].each_with_index.map { |s, i| [s, i] },
    %w[a b].each_with_index.map { |x| x },
    %w[a b].each_with_index.select { |s, i| i > 0 },
    %w[a b].each_with_index.to_h,
    %w[a b].map.with_index(1) { |s, i| "#{i}#{s}" },
    %w[a b].each.with_index(5).to_a,
    %w[a b].reject.with_index { |_, i| i == 0 },
  ]
end
show do
  [
    %w[a b].each.with_object([]).to_a,
    %w[a b].each_with_index.with_object([]) { |(s, i), m| m << s * i },
    %w[b a].sort_by.with_index { |_, i| -i },
    %w[a b].group_by.with_index { |_, i| i },
    %w[a b].each_with_index.min_by { |s, i| -i },
    { a: 1 }.map.with_index { |(k, v), i| [k, v, i] },
    { a: 1 }.select.with_index { |(k, v), i| v == 1 },
  ]
end
show do
  [
    [1].each.inspect,
    [1].each_slice(2).inspect,
    (1..2).map.with_index(1).inspect,
    { a: 1 }.each.size,
    [1].map.size,
    (1..3).each.size,
    loop.size,
    (1..2).lazy.map { 1 }.inspect,
    [1].cycle.size,
    [1].find.size,
  ]
end
show { e = [1, 2].each; [e.next, e.peek, e.next, (e.next rescue $!.message), e.rewind.next] }
show { e = [1, 2].each; r = []; [loop { r << e.next }, r] }
show { e = [1, 2].cycle; Array.new(5) { e.next } }
show { e = %w[a].each_with_index; [e.peek_values, e.next] }
show do
  e = Enumerator.new { |y| y << 1 << 2; y.yield 3, 4; [5].each(&y) }
  [e.to_a, e.first(2), e.size, e.next, e.lazy.map { _1 }.first(1), Enumerator.new(3) {}.size]
end
show do
  e = Enumerator.new { |y| a, b = 0, 1; loop { y << a; a, b = b, a + b } }
  [e.take(6), e.next, e.each_slice(2).first(2), e.find { _1 > 50 }]
end
show do
  [
    Enumerator.produce(1) { _1 * 2 }.take(4),
    Enumerator.produce(1) { raise StopIteration if _1 > 2; _1 + 1 }.to_a,
    Enumerator.produce { 1 }.first(2),
  ]
end
show do
  l = (1..).lazy
  [
    l.select(&:even?).map { _1 * 3 }.first(2),
    l.reject(&:odd?).take(2).to_a,
    l.filter_map { _1 if _1 > 3 }.first,
    l.drop(2).take_while { _1 < 5 }.force,
    l.drop_while { _1 < 3 }.first(1),
    l.flat_map { [_1, _1] }.uniq.first(3),
    l.zip(4..5).first(3),
    l.grep(3..).first,
    l.with_index.first(1),
    l.take(0).to_a,
    l.each_with_index.map { |x, i| x * i }.first(2),
    l.take(2).eager.class,
    l.each_slice(2).map(&:sum).first(2),
    l.include?(3),
    l.chunk_while { _2 % 3 > 0 }.first(1),
  ]
end
show { seen = []; (1..9).lazy.map { seen << _1; _1 }.take(2).to_a; seen }
show do
  o = Object.new
  def o.pairs(n) = block_given? ? n.times { yield _1, n } : to_enum(:pairs, n) { n }
  [o.pairs(2).to_a, o.pairs(2).size]
end
show do
  [
    [[1, 2]].each { |a, b| break b },
    [1, 2].map { next 0 if _1 == 1; _1 },
    [[1, [2, 3]]].map { |a, (b, c)| c },
    3.times.map { _1 },
    "ab".each_char.with_index.to_a,
  ]
end
show do
  [
    1.step(10, 3).to_a,
    1.step(10, 3).class,
    1.step(10, 3).size,
    5.times.size,
    1.step(by: 2).first(2),
    (1..3).each_cons(2).map { |a, b| b - a },
    (1..3).zip(4..6).to_h,
    (1..0).minmax,
  ]
end
show do
  a = [1, 2]
  e = a.each
  [e.next, e.next, a << 3, e.next, (e.next rescue $!.result), a << 4, (e.next rescue $!.class)]
end
show { e = Enumerator.new { raise "x" }; e.next }
show do
  e = { a: 1, b: 2 }.each
  c = "ab".each_char
  [e.next, e.next, (e.next rescue $!.class), c.next, c.next]
end
