require_relative "../prelude"

# Assignment
class Box
  def value=(_)
    :ignored
  end

  def []=(*keys)
    @last = keys
  end

  def [](*) = 1
  def to_ary = [1, 2]
  def coerce(number) = [number, 10]
  def -@ = :negated
  def !@ = :not
  def call(*args) = args
  def to_proc = ->(x) { [x] }
  def ==(_) = true
  attr_reader :last
end
box = Box.new
p((box.value = 1), (box[1, *[2]] = 3), box.last, (box[:a] += 1), box.last, -box, !box, box != 1, box.(1), 1 + box, [1].map(&box))
a, b = box
c, = 3, 4
*, d = 5, 6
e = f = [], 1
g = (raise 'x' rescue 2)
h, i = (raise 'x' rescue [7, 8])
p [a, b, c, d, e, f, g, h, i], [box].each_with_index.map { |(x, y), z| [x, y, z] }, [*nil, *{ a: 1 }, *'s']
unset = 1 if false
p unset, (@fresh ||= []) << 1, ($count ||= 0) + 1

# Closures
counters = 2.times.map { |n| -> { n += 1 } }
p counters.map(&:call), counters.map(&:call)
shared = []
for k in 1..2 do shared << -> { k } end
p shared.map(&:call)
def defaults(list = [], size = list.size, &block) = [list << 1, size, block_given?]
p defaults, defaults([0]) {}
def keep(&block) = block
p keep { |x| next x, x }.call(1), keep(&:upcase).call('a'), keep(&nil)

# Leaving
def overridden
  yield
ensure
  return :ensure
end
def nested_ensure(log)
  [1].each do
    return :inner
  ensure
    log << :block
  end
ensure
  log << :method
end
def many = (return 1, *[2, 3])
p overridden { raise 'lost' }, nested_ensure(log = []), log, many, (until true do end), (if false then 1 end)
begin
  begin
    raise ArgumentError, 'first'
  rescue => error
    raise error.class, "#{error.message} again", error.backtrace
  end
rescue ArgumentError => @caught
  p @caught.message, @caught.cause.message, @caught == @caught.dup
end
class Wordy < RuntimeError
  def message = 'own message'
end
fails { raise Wordy }
fails { {}.fetch(:a) rescue raise KeyError.new('k', receiver: 1, key: $!.key) }
fails { raise Class.new(StandardError) { def self.name = 'Made'; def to_s = 'text' }.new.then { RuntimeError.new(_1.message) } }
fails { begin; raise 'x'; rescue 1; end }
fails { exit }
fails { 1.instance_variable_set(:@a, 1) }
fails { :a.singleton_class }
fails { ('a'..1) }
fails { [1].each(&1) }
fails { 'a'.freeze << 'b' }

# Lookup
module Outer
  NAME = :outer
  class Parent
    NAME = :parent
    ONLY = :inherited
    @own = :class_level
    @@shared = [:parent]
    class << self
      attr_reader :own
      def const_missing(name) = name
      def build(*args, **keys, &block) = new(*args, **keys, &block)
      alias make build
    end
    def work(a, b = 2, *rest, key: 3) = [a, b, rest, key, block_given? && yield]
  end

  class Child < Parent
    @@shared << :child
    def names = [NAME, ONLY, Unknown, self.class::NAME, @@shared, __method__, defined?(super)]
    def work(a, b = 5, *rest, key: 6) = [1].map { super } + [super(0, &nil), defined?(super)]
    define_method(:to_s) { "#{super().class}!" }
  end
end
class Outer::Child
  def compact = NAME
end
child = Outer::Child.make
p child.names, child.compact, child.work(1) { :block }, child.to_s, Outer::Parent.own, Outer::Child.own
p child.method(:work).owner, child.method(:work).super_method.owner, Outer::Child.singleton_class, Outer::Child.instance_of?(Class)
made = Class.new do
  def outer
    def inner = :inner
  end
end
made.new.outer
p made.new.inner, Object.new.respond_to?(:inner), Comparable.instance_of?(Module), Class.class, BasicObject.superclass
module Late; end
class Early
  include Late
end
module Late
  def added = :added
  extend self
end
p Early.new.added, Late.added, Early.include?(Late), Late === Early.new, Module.new.name, Early.const_get(:String)
def top_level = 1
p respond_to?(:top_level), Object.private_method_defined?(:top_level), 1.send(:top_level)

# Each turn of a block has variables of its own, also when it is kept or runs within itself.
def again(depth, &block) = depth.zero? ? [] : [yield(depth, block), yield(-depth, nil)]
p([1, 2, 3].map { |item| seen ||= item; item.even? ? -> { seen } : seen }.map { |it| it.is_a?(Proc) ? it.call : it })
p(again(2) { |depth, block| own = depth; [block && again(depth - 1, &block), own] })

# Literals
name = 'x'
p "#@fresh #$count #{}#{name}" "\u00e9\x41\101\s", 'a\'b\\c\n', %q(a(b)), %s(s), :"a b", :[]=, ?\n, 0o17, 0xff, -2**2, 1e3, 3r, 1..nil
p({ 'a': 1, "b#{name}": 2, **{ c: 3 }, 1 => { **{} } }, /#{name}+/i, /a\/b/.source, %r{a/b}, /#{/a/m}/, 2.times.map { /#{_1}/o })
p 2.times.map { +'s' << 'a' }, "#{"\xff".b}".encoding, "#{1}".encoding, not(true), (true and nil or 1)
=begin
Not code.
=end
p :end
__END__
p :unreached
