require_relative "../prelude"

show do
  [
    Array.new,
    Array.new(2),
    Array.new(2, "a"),
    Array.new(3) { |i| i * i },
    Array.new([1]),
    Array[1, 2],
    Array.try_convert(1),
    Array.try_convert([1]),
  ]
end
show { Array.new(-1) }
show { Array.new("a") }
show { a = [1, 2, 3, 4]; [a[0], a[-1], a[4], a[-5], a[1, 2], a[4, 1], a[5, 1], a[1, -1], a[-2, 9], a[1.9]] }
show do
  a = [1, 2, 3, 4]
  [a[1..], a[..1], a[1...-1], a[4..], a[5..], a[-5..], a[2..0], a[0..99], a[nil..nil]]
end
show { [1]["a"] }
show { [1][nil] }
show { [1][1, 2, 3] }
show { a = [1]; a[3] = 4; a[-1] = 5; a }
show { a = [1, 2, 3]; a[0, 2] = 9; a[5, 1] = [7, 8]; a }
show { a = [1, 2, 3, 4]; a[1..2] = []; a[3..] = 5; a[1...1] = [6, 7]; a }
show { a = [1]; a[-3] = 1 }
show { a = [1]; a[0, -1] = 1 }
show { a = [1]; a[-3..0] = 1 }
show { a = [1, 2]; a[1, 0] = a; a }
show do
  a = [1, 2]
  [
    a.at(-1),
    a.fetch(1),
    a.fetch(5, :d),
    a.fetch(5) { |i| i * 2 },
    a.first,
    a.first(5),
    a.last,
    a.last(1),
    [].first,
    [].last(2),
  ]
end
show { [1, 2].fetch(-3) }
show { [].fetch(0) }
show { [1].first(-1) }
show { [[1, [2]], { a: [3] }].then { |a| [a.dig(0, 1, 0), a.dig(1, :a, -1), a.dig(5, 1)] } }
show { [1].dig(0, 0) }
show { [1, 2, 3].values_at(0, -1, 5, 1..4, 3..4, 5..6) }
show { a = [1]; a << 2; a.push(3, 4); a.append(5); a.unshift(-1, 0); a.prepend(-2); a }
show { a = [1, 2, 3, 4, 5, 6]; [a.pop, a.shift, a.pop(2), a.shift(9), a.pop, a] }
show { a = [1, 2]; a.insert(1, :a, :b); a.insert(-1, :z); a.insert(7, :y); a.insert(9); a }
show { [1].insert(-3, 1) }
show { a = [1]; a.concat([2], a, [3]); a }
show { [1].concat(1) }
show { [[1] + [2], [1, 2, 1, 1.0] - [1], [1, 2] * 2, [1, [2]] * ",", [1, 1, 2] & [2, 1], [1, 1] | [2, 1]] }
show { [1] + 1 }
show { [1] + nil }
show { [1] * -1 }
show do
  [
    [1, 2].union([3], [1]),
    [1, 2, 3].difference([1], [3]),
    [1, 2, 3].intersection([3, 1], [1]),
    [1].intersect?([2]),
    [1].intersect?([1]),
  ]
end
show do
  [
    [1, 2] <=> [1, 3],
    [1] <=> [1, 0],
    [1] <=> ["a"],
    [1] <=> 1,
    [] <=> [],
    [1] == [1.0],
    [1].eql?([1.0]),
    [1].hash == [1].hash,
  ]
end
show do
  a = [1, 2, 1, nil]
  [a.delete(1), a.delete(7), a.delete(7) { :no }, a.delete_at(-1), a.delete_at(4), a]
end
show { a = [1, 2, 3, 4, 5]; [a.slice!(0), a.slice!(1, 2), a.slice!(1..), a.slice!(3, 1), a.slice!(4), a] }
show do
  a = [1, 2, 3, 4]
  [
    a.reject!(&:nil?),
    a.select! { true },
    a.reject!(&:odd?).dup,
    a.keep_if { _1 > 2 }.dup,
    a.delete_if { false }.dup,
    a.filter! { false },
  ]
end
show { a = [1, 2, 3, 4]; a.delete_if { |x| break if x == 3; true }; a }
show do
  [
    [1, nil].compact,
    [1].compact!,
    [nil, 1].compact!,
    [1, 1.0, 1].uniq,
    [1].uniq!,
    [1, 2, 3].uniq!(&:odd?),
    %w[a A b].uniq(&:downcase),
  ]
end
show do
  [
    [1, [2, [3, [4]]]].flatten,
    [1, [2, [3]]].flatten(1),
    [[1]].flatten(0),
    [1].flatten!,
    [[], [1]].flatten!,
    [[1, [2]]].flatten(-1),
    [{ a: [1] }].flatten,
  ]
end
show { a = [1]; a << a; a.flatten }
show { a = [1]; a << a; a.join }
show { a = [1]; a << a; [a.inspect, a == a, a.flatten(1).size] }
show { a = [1]; a << a; b = [1]; b << b; [a == b, a <=> b, a.eql?(b)] }
show do
  [
    [1, [2, [nil, :a]], "b", 1.5, [], { a: 1 }].join("-"),
    [].join(","),
    [1, 2].join,
    [1, 2].join(nil),
    [[], []].join(","),
  ]
end
show { [1, 2].join(1) }
show do
  [
    [1, 2].reverse,
    [1, 2].reverse!,
    [1, 2, 3].rotate,
    [1, 2, 3].rotate(-4),
    [].rotate,
    [1, 2, 3].rotate!(2),
  ]
end
show do
  a = [1, 2, 1]
  [
    a.index(1),
    a.rindex(1),
    a.index(5),
    a.index(&:even?),
    a.rindex(&:even?),
    a.find_index(2),
    a.include?(2.0),
    a.count,
    a.count(1),
    a.count(&:even?),
  ]
end
show { [[[1, 2], 3, [4, 5]].assoc(4), [[1, 2]].rassoc(2), [[1]].assoc(9)] }
show do
  [
    [1, 2].fill(0),
    [1, 2].fill(0, 1),
    [1, 2].fill(0, 3, 2),
    [1, 2, 3].fill(0, 1..1),
    [1, 2].fill { _1 * 3 },
    [1, 2].fill(-1, 2) { _1 },
    [1].fill(7, -9),
    [1].fill(7, nil, 2),
  ]
end
show { a = [1]; [a.replace([2, 3]).dup, a.clear, a.empty?, a.size, a.to_ary.equal?(a), a.deconstruct] }
show { [[[1, 2], [3, 4]].transpose, [].transpose] }
show { [[1, 2], [3]].transpose }
show { [[1, 2].product([3], [4, 5]), [1].product, [1].product([])] }
show do
  [
    [1, 2, 3].combination(2).to_a,
    [1].combination(0).to_a,
    [1].combination(2).to_a,
    [1, 2].combination(-1).to_a,
    [1, 2, 3].combination(2).size,
  ]
end
show do
  [
    [1, 2, 3].permutation.to_a,
    [1, 2, 3].permutation(2).first(3),
    [1, 2].repeated_combination(2).to_a,
    [1, 2].repeated_permutation(2).to_a,
  ]
end
show do
  [
    [3, 1, 2].sort,
    %w[b A a].sort,
    [3, 1, 2].sort { |a, b| b <=> a },
    [2, 1.5].sort!,
    %w[bb a].sort_by!(&:size),
    [[2, 1], [1, 2], [1]].sort,
  ]
end
show { [1, "a"].sort }
show { ["a", nil].sort }
show { [1, 2].sort { nil } }
show { [{}, { a: 1 }].dup.max }
show { (0...20).sort_by { _1 % 3 } }
show { seen = []; [5, 3, 4, 1, 2].sort { |a, b| seen << [a, b]; a <=> b }; seen }
show do
  [
    [1, 4, 8].bsearch { _1 >= 4 },
    [1, 4, 8].bsearch { _1 > 9 },
    [1, 4, 8].bsearch { 8 <=> _1 },
    [1, 4, 8].bsearch_index { _1 >= 2 },
  ]
end
show do
  [
    [1, 2, 3, 4].shuffle(random: Random.new(1)),
    [1, 2, 3, 4].sample(random: Random.new(2)),
    [].sample,
    [1].shuffle!,
  ]
end
show { [2, 3, 4, 9, 11, 40].map { (1..30).to_a.sample(_1, random: Random.new(7)) } }
show do
  r = []
  [1, 2].each_index { r << _1 }
  [1, 2].reverse_each { r << _1 }
  [1, 2].cycle(2) { r << _1 }
  r
end
show { a = [1, 2, 3]; r = []; a.each { |x| r << x; a.shift }; r }
show { a = [1]; a.each { |x| a << x + 1 if x < 4 } }
show { a = [1, 2, 3]; a.map! { |x| a.clear; x } }
show { a = [1, 2, 3]; r = []; a.reverse_each { |x| r << x; a.clear }; r }
show { a = [3, 2, 1]; a.sort { |x, y| a.clear; x <=> y } }
show { [[1, 2].map!.with_index { |x, i| x * i }, [1, 2, 3].select!.with_index { |_, i| i > 0 }] }
show { [1].freeze << 1 }
show { [1].freeze.sort! }
show { [].freeze.map! { 1 } }
show { [[[1, 2]].to_h, [1].to_h { [_1, 2] }, [1, 2, 3].take(2), [1, 2, 3].drop(2), [1].drop(5)] }
show { [1].to_h }
show { [[1]].to_h }
show { [1].take(-1) }
show { [1].drop(-1) }
show do
  c = Class.new(Array) { def total = sum }
  a = c.new([1, 2])
  [a.total, (a + [1]).class, a.to_a.class, a.dup.total]
end
