require_relative "../prelude"

%w[singleton forwardable timeout monitor].each { |library| require library }

shared = ['é', 'a'.b, 1.to_s]
data = { a: [shared, shared, :a, :é], 'n' => [0, 122, 123, -124, -256, 65_536, 2**30, -2**70, 1.5, 1.5, nil, true], h: Hash.new(5) }
copy = Marshal.load(Marshal.dump(data))
p Marshal.dump(data), copy == data, copy[:a][0].equal?(copy[:a][1]), copy[:a][0].equal?(shared), copy[:h][:other]
fails { Marshal.load("\x04\b[\a") }
fails { Marshal.dump(Hash.new { 1 }) }

class Registry
  include Singleton
  extend Forwardable
  def_delegators :@items, :size, :<<
  def_delegator 'self.class', :name, :title
  def initialize = @items = []
end
Registry.instance << 1
p Registry.instance.size, Registry.instance.title
fails { Registry.new }
Thread.current[:seen] = 1
p Mutex.new.synchronize { Thread.current['seen'] }, Timeout.timeout(5) { :done }, ENV['NOT_SET_ANYWHERE'], ENV.fetch('NOR_THIS', 1)
fails { require 'no/such/library' }
puts [], [1, [nil, "a\n"]], :b
$stdout << 1 << "\n"
printf("%d\n", 2)

# The environment holds only strings, and what is newer than this Ruby is not there.
ENV.update('ONE' => '1', 'GONE' => nil)
p ENV.values_at('ONE', 'GONE'), ENV['ONE'].frozen?, ENV.slice('ONE').to_h { |name, value| [value, name] }
p((ENV.key?(:ONE) rescue $!.class), (ENV.update('A=' => '1') rescue $!.class))
p defined?(Data), 1.respond_to?(:ceildiv), [1, 2].lazy.to_enum(:with_index, 5).to_a
