require 'json'
require 'yaml'

class Point
  def initialize(x) = @x = x
  def to_json(*state) = { 'x' => [@x] }.to_json(*state)
end

def refused
  yield
rescue StandardError => e
  puts e.class
end

shared = [1]
data = { 'a' => shared, 'b' => shared, 1 => nil, sym: "two\nlines\n", 'é' => [[], {}, 1e20, 'no', '😀'] }

puts data.to_json
puts JSON.pretty_generate([Point.new(1), {}, []], indent: '    ')
puts JSON.generate(["é/\e"], ascii_only: true, escape_slash: true)
p JSON.parse('{"a": [1.0, 12345678901234567890]}', symbolize_names: true), JSON.load('')
refused { JSON.parse('{a}') }
refused { JSON.parse('[[1]]', max_nesting: 1) }
refused { [0.0 / 0].to_json }
refused { "\xff".to_json }

puts data.to_yaml
puts({ 'text' => 'word ' * 6 + 'end', 'list' => [{ 'a' => 1 }] }.to_yaml(line_width: 20, indentation: 4))
puts [Point.new(1), 1..2, /a/i, "\xff".b, Time.utc(2020, 1, 2)].to_yaml
p YAML.load('a: :b'), YAML.safe_load('', fallback: {}), YAML.load_stream("--- 1\n--- 2\n")
p YAML.unsafe_load(data.to_yaml) == data
refused { YAML.load('a: b: c') }
refused { YAML.load("a: &x 1\nb: *x") }
refused { YAML.safe_load('2020-01-02') }

# A text that is loaded again gives new objects, under the options of that call.
text = "base: &base {a: [x], b: 1, b: 2}\nmore: {c: !ruby/symbol s, <<: [*base, {d: 2020-01-02}], b: 3}\nr: !ruby/regexp /a/\n"
first, second = Array.new(2) { YAML.unsafe_load(text) }
first['base']['a'][0] << 'y'
puts first.to_json, second.to_json
p YAML.unsafe_load(text, symbolize_names: true, freeze: true)[:more].then { |more| [more.keys, more.frozen?] }
refused { YAML.safe_load(text, aliases: true) }
refused { YAML.safe_load(text, permitted_classes: [Symbol, Date, Regexp]) }
p YAML.load("--- 1\n--- 2\n"), YAML.unsafe_load("--- 1\n--- 2\n")
