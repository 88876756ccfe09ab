require_relative "../prelude"

show do
  [
    (1..3).to_a,
    (1...3).to_a,
    (3..1).to_a,
    ("a".."e").to_a,
    ("08".."11").to_a,
    ("y".."ab").to_a,
    (:a..:c).to_a,
    ("a"..."c").to_a,
    Range.new(1, 2, true),
  ]
end
show { [(1..).inspect, (..1).inspect, (nil..nil).inspect, ("a"..."b").inspect, ("a".."b").to_s, (1..).to_s] }
show { 1.."a" }
show { (1.0..2).each {} }
show { (..1).first }
show { (1..).last }
show do
  r = 1...5
  [
    r.begin,
    r.end,
    r.first,
    r.last,
    r.first(2),
    r.last(2),
    r.min,
    r.max,
    r.minmax,
    r.size,
    r.count,
    r.sum,
    r.exclude_end?,
    r.min(2),
    r.max(2),
    r.count(&:even?),
    r.max { |a, b| b <=> a },
  ]
end
show do
  [
    (3..1).min,
    (3..1).max,
    (1...1).max,
    (1.0..2.5).max,
    ("a".."c").max,
    ("a"..."c").max,
    (1..).min,
    (3..1).sum,
    (3..1).size,
    (1..).size,
    ("a".."c").size,
    (1..3.5).size,
    (1..).count,
  ]
end
show { (1.0...2.5).max }
show { (1..).max }
show do
  [
    (1..3).include?(2.5),
    (1...3).include?(3),
    (1..3).include?("a"),
    ("a".."z").include?("bb"),
    ("a".."z").cover?("bb"),
    ("a".."z") === "bb",
    (1..) === 9,
    (..1).cover?(0),
    (1..3).member?(nil),
  ]
end
show do
  [
    (1..5).cover?(2..3),
    (1..5).cover?(2..6),
    (1..5).cover?(2...6),
    (1...5).cover?(1..5),
    (1..).cover?(2..),
    (1..5).cover?(3..2),
  ]
end
show do
  [
    (1..10).step(3).to_a,
    (1...10).step(3).to_a,
    (1.0..2.0).step(0.5).to_a,
    (0...1).step(0.25).to_a,
    ("a".."e").step(2).to_a,
    ((1..) % 5).first(2),
    (10..1).step(-3).to_a,
  ]
end
show { (1..2).step(0) {} }
show { (1..2).step(-1) {} }
show { [(1..10).step(3).inspect, (1..10).step(3).size, (1..10).step(3).last] }
show do
  [
    (1..2) == (1..2),
    (1..2) == (1...2),
    (1..2) == (1.0..2.0),
    (1..2).eql?(1.0..2.0),
    { (1..2) => 1 }[1..2],
    (1..2).frozen?,
  ]
end
show do
  [
    (1..100).bsearch { _1 * _1 >= 50 },
    (1..3).reverse_each.to_a,
    (1..).first(2),
    (1..Float::INFINITY).lazy.map { _1 * 2 }.first(2),
    (1..3).each_slice(2).to_a,
    (1..4).reduce(:*),
    (2**64..2**64 + 1).to_a,
  ]
end
show { [5.clamp(1, 3), 0.clamp(1..), 5.clamp(..3), "b".between?("a", "c"), 2.clamp(1..3)] }
show { 1.clamp(3, 2) }
show { 1.clamp(1...2) }
show do
  c = Struct.new(:n) { include Comparable; def <=>(o) = n <=> o.n }
  [c.new(1) < c.new(2), c.new(1) >= c.new(2), c.new(2).clamp(c.new(0), c.new(1)).n]
end
show { "a" < 1 }
