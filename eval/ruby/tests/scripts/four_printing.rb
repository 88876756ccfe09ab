require_relative '../prelude'
%w[date json pp set yaml].each { |library| require library }

p RUBY_VERSION, JSON::VERSION, Psych::VERSION
p({ a: 1, 'a b': 2, a?: 3, 'a=': 4, '+': 5, '@a': 6, A: 7, é: 8, '': 9, 'k' => { 1 => nil }, [] => {} })
puts "#{{ 'a' => [{ b: 1 }] }}", { 'k' * 70 => [1, 2, 3, 4], key: 'v' * 80, 'x y': 1 }.pretty_inspect
Listing = Class.new(Set)
p Set[], Set[1, 'a'], Listing[1], Set[].then { it << it }, ''.b.encoding, RuntimeError.new("a\nb")

puts JSON.pretty_generate([[], {}, { a: [], b: {} }]), JSON.pretty_generate([1, { a: 2 }], object_nl: '')
puts [0.0, -0.0, 0.75, 100.0, 1e14, 1e15, 1e20, 1e23, -1.25e22, 1e-5, 1.2345e-9, 1e-10, 0.1 + 0.2, 5e-324, 123_456_789_012_345.6].to_json
puts JSON.generate("/\u2028", script_safe: true)
fails { JSON.generate([Object.new], strict: true) }
day = Date.new(2020, 1, 2)
puts [%w[y Y n N], day, day].to_yaml, { a: { b: :c } }.to_yaml(stringify_names: true)
fails { YAML.load("a: &b 1\nc: *b") }
fails { YAML.unsafe_load('a: *b') }

[nil, true, 1, 'a', Kernel, String, self, Object.new.tap(&:singleton_class)].each { |it| fails { it.nope } }
fails { nope }
fails { 1.puts }
fails { 1.method(:nope) }
fails { "\xff".b + 'é' }

# What is gone.
fails { File.exists?('/') }
fails { 1 =~ /a/ }
fails { Fixnum }
p nil =~ /a/, 'a'.respond_to?(:taint), defined?(Random::DEFAULT)

# Syntax.
def forward(*, **, &) = [*, { ** }]
p [1, 2].map { it * 2 }, [[1, 2]].map { it }, [[1, 2]].map { |a, **| a }, forward(1, a: 2)
p(true
  && 1)
p eval('__FILE__')
