require_relative "../prelude"

show do
  [
    Hash.new(1)[:a],
    Hash.new { |h, k| h[k] = [k] }.tap { _1[1] },
    Hash[[[1, 2], [3]]],
    Hash[1, 2, 3, 4],
    Hash[{ a: 1 }],
    Hash[],
    Hash.try_convert(1),
  ]
end
show { Hash[1] }
show { Hash[[1]] }
show { Hash[[[1, 2, 3]]] }
show { Hash.new(1) { 2 } }
show do
  h = { 1 => :i, 1.0 => :f, "a" => :s, a: :y, [1] => :l, { x: 1 } => :h, nil => :n }
  [h[1], h[1.0], h["a"], h[:a], h[[1]], h[{ x: 1 }], h[nil], h[2]]
end
show { k = +"a"; h = { k => 1 }; h.store(k, 2); k << "b"; [h, h.keys[0].frozen?] }
show do
  h = { a: 1 }
  [
    h.fetch(:a),
    h.fetch(:b, 2),
    h.fetch(:b) { [_1] },
    h.fetch_values(:a),
    h.fetch_values(:b) { 0 },
    h.values_at(:a, :b),
    h.dig(:a),
    h.dig(:b, 1),
  ]
end
show { { a: 1 }.fetch("b") }
show { { a: 1 }.fetch_values(:a, :c) }
show { begin; { a: 1 }.fetch(:b); rescue KeyError => e; [e.key, e.receiver]; end }
show do
  h = { a: 1, b: nil }
  [
    h.key?(:b),
    h.include?(:c),
    h.member?(:a),
    h.value?(1.0),
    h.has_value?(2),
    h.key(1),
    h.key(3),
    h.keys,
    h.values,
    h.size,
    h.empty?,
    h.assoc(:a),
    h.rassoc(nil),
  ]
end
show do
  h = { a: 1, b: 2, c: 3 }
  [h.delete(:a), h.delete(:x), h.delete(:x) { _1 }, h.shift, h.dup, h.clear, h.shift]
end
show { h = { a: 1, b: 2 }; h.delete(:a); h[:a] = 3; h[:b] = 4; h }
show do
  h = Hash.new(5)
  [
    h.default,
    h.default = 6,
    h[1],
    h.default_proc,
    h.merge({})[1],
    h.select { 1 }[1],
    h.dup[1],
    h.to_h[1],
    h.dig(1),
    h.values_at(1),
    h.transform_values { 1 }[1],
  ]
end
show { h = {}; h.default_proc = proc { |_, k| k * 2 }; [h[2], h.default, h.default(3), h.fetch(1, 0), h] }
show { {}.default_proc = 1 }
show do
  h = { a: 1, b: 2 }
  [
    h.merge({ b: 3 }, { c: 4 }),
    h.merge(b: 5) { |k, o, n| [k, o, n] },
    h.merge,
    h.merge!(z: 0).dup,
    h.update({ a: 9 }) { _2 + _3 },
  ]
end
show { {}.merge(nil) }
show { {}.merge([]) }
show do
  h = { a: 1, b: 2 }
  [
    h.select { |_, v| v > 1 },
    h.reject { |k| k == :a },
    h.filter_map { |k, v| k if v > 1 },
    h.find_all { |k, v| v > 1 },
    h.slice(:b, :x, :a),
    h.except(:a),
    h.invert,
    h.to_a,
    h.flatten,
    { a: [1, [2]] }.flatten(2),
  ]
end
show do
  h = { a: 1, b: 2, c: nil }
  [
    h.reject! { false },
    h.select! { true },
    h.compact,
    h.compact!.dup,
    h.compact!,
    h.delete_if { _2 == 1 }.dup,
    h.keep_if { false },
  ]
end
show do
  h = { a: 1, b: 2 }
  [
    h.transform_values { _1 * 2 },
    h.transform_keys(&:to_s),
    h.transform_keys({ a: :x }),
    h.transform_keys({ a: :x }, &:to_s),
    h.transform_values.with_index { |v, i| i },
    h.to_h { [_2, _1] },
  ]
end
show { h = { a: 1, b: 2 }; [h.transform_values!(&:to_s).dup, h.transform_keys!(&:succ)] }
show do
  h = { a: 1 }
  r = []
  h.each { r << _1 }
  h.each { |k, v| r << v }
  h.each_pair { |(k, v)| r << k }
  h.each_key { r << _1 }
  h.each_value { r << _1 }
  h.each_with_index { |(k, v), i| r << [k, v, i] }
  r
end
show do
  h = { a: 1, b: 2 }
  [
    h.map { |k, v| [k, v] },
    h.map { |x| x },
    h.any? { |k, v| v > 1 },
    h.any?,
    h.all? { |k, v| v > 1 },
    h.count { |k, v| v > 1 },
    h.min_by { |k, v| -v },
    h.sort_by { |k, v| -v },
    h.sum { |k, v| v },
    h.find { |k, v| v == 2 },
    h.first,
    h.first(1),
    h.sort,
    h.group_by { |k, v| v.odd? },
    h.partition { |k, v| v > 1 },
    h.each_slice(1).to_a,
    h.inject(0) { |s, (k, v)| s + v },
    h.flat_map { |k, v| [k, v] },
    h.zip([1]),
  ]
end
show { h = { a: 1 }; h.each { h[:b] = 1 } }
show { h = { a: 1 }; (h.each { raise "x" } rescue nil); h[:b] = 1; h }
show { h = { a: 1, b: 2, c: 3 }; r = []; h.each { |k, _| r << k; h.delete(:b); h[:c] = 0 }; [r, h] }
show { h = { a: 1, b: 2, c: 3 }; h.each_key { h.delete(_1) } }
show { h = { a: 1, b: 2 }; r = []; h.each { r << _1; h.clear }; r }
show do
  [
    { a: 1, b: 2 } == { b: 2, a: 1.0 },
    { a: 1 }.eql?({ a: 1.0 }),
    { a: 1, b: 2 }.hash == { b: 2, a: 1 }.hash,
    { a: 1 } <= { a: 1 },
    { a: 1 } < { a: 1 },
    { a: 1, b: 2 } > { a: 1 },
    {} >= { a: 1 },
  ]
end
show { h = {}; h[:s] = h; [h.inspect, h == h, { "a" => nil, 1 => [:b], "x y": 1 }.to_s] }
show do
  h = {}.compare_by_identity
  a = +"k"
  h[a] = 1
  h[+"k"] = 2
  h[a] = 3
  [h, h.compare_by_identity?, h["k"], {}.compare_by_identity?]
end
show { k = [1]; h = { k => 1 }; k << 2; h.rehash; h[[1, 2]] }
show do
  [
    %i[a b].map(&{ a: 1 }),
    { a: 1 }.replace({ b: 2 }),
    { a: 1 }.deconstruct_keys(nil),
    { a: 1 }.to_hash,
  ]
end
show { {}.freeze[:a] = 1 }
show { { a: 1 }.freeze.delete(:b) }
show do
  c = Class.new(Hash) { def default(key) = key.to_s }
  [c.new[:a], c.new.merge(a: 1).class == c, c.new.to_h.class]
end
