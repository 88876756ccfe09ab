require_relative '../prelude'
%w[cgi ipaddr json shellwords strscan uri].each { |library| require library }

Point = Data.define(:x, :y) do
  def initialize(x:, y: 0) = super
  def sum = x + y
end
point = Point.new(1)
p point, point.with(y: 2).sum, point.to_h, point == Point[x: 1], point.frozen?, (point in { x: 1 }), Data.define.new
fails { Point.new(1, 2, 3) }
fails { Data.define(:a, :b).new(a: 1) }
fails { Data.define(:a).new(a: 1, b: 2) }
p Struct.new(:a, :b).new(b: 1).to_a

Watcher = Module.new { def self.const_added(name) = p(name) }
Watcher::ONE = 1
class Watcher::Two; end
fails { lambda(&proc {}) }
p({ **nil }, proc { |a, *, **| }.parameters(lambda: true), String.singleton_class.attached_object)
p TypeError.new("a\nb").detailed_message

p Float('1.'), '1.e2'.to_f, 7.ceildiv(2), format('%c|%.1f', 'ab', '2.'), "\u0085"
fails { format("%\n") }
fails { [1].pack('C?') }
p Regexp.new('a', 'mi'), 'éa'.byteindex('a'), 'éaa'.byterindex(/a/), "a\n\n\nb\n".lines('', chomp: true)
found = 'éa'.match(/(?<v>a)/)
p found.named_captures(symbolize_names: true), found.byteoffset(:v), (found in { v: 'a' })
p Time.new('2024-12-25 08:00:01.5 +01:00'), (Time.utc(2024) in { year: 2024, month: 1 })

p [3, 20, 50].map { |count| (0...count).sort_by { |number| number * 7 % 3 } }, (0..30).sort_by { |n| n % 4 / 2.0 }
p [1, 2, 3].fetch_values(0, -1), [1, 2, 3].rfind(&:odd?), Hash.new(5).shift, Hash.new(5, capacity: 9).compact[1]
fails { Hash.new(a: 1) }
p (5..1).step(-2).to_a, ('a'..'aaa').step('a').to_a, (1..3).overlap?(3..), (1...3).overlap?(3..)
fails { (0.5..2).size }
fails { ('a'..).include?('b') }
p Set[1].merge([2], [3]) ^ [3, 4]

fails { JSON.parse('"\q"') rescue $!.class }
address = URI('http://u:p@h:81/a')
p (address + '//g').to_s, address.tap { it.host = 'g' }.to_s, URI('puppet:///modules/a').host, URI('wss://h').port
p URI.encode_uri_component('a b+'), URI.decode_uri_component('a%20b+'), CGI.escapeURIComponent('a b*')
network = IPAddr.new('10.0.0.0/8')
p network.cidr, network.wildcard_mask, (network + 2).to_s, network.ipv4_mapped.private?
p StringScanner.new('ab').scan_until('b'), StringScanner.new('a').tap { it.scan(/(b)?a/) }.captures
fails { "a\0".shellescape }
fails { IPAddr.ntop('abcd') }
fails { ERB.new('a', nil, '-') }
p JSON.dump({ a: 1 }, indent: ' ', object_nl: "\n"), JSON.dump([1], StringIO.new, array_nl: '|').string
