require_relative "../prelude"

module Greeting
  DEFAULT = 'hello'
  def self.included(base) = base.extend(Counting)
  module Counting
    def count = (@count = (@count || 0) + 1)
  end
  def greet(name = 'you') = "#{DEFAULT} #{name}"
end
module Loud
  def greet(*) = super.upcase
end
class Base
  include Comparable
  @@made = 0
  attr_accessor :size
  def self.inherited(child) = puts("inherited by #{child.name.inspect}")
  def initialize(size)
    @size = size
    @@made += 1
  end
  def <=>(other) = secret <=> other.secret
  class << self
    def made = @@made
    private def hidden = 1
  end

  protected

  def secret = size

  private

  def inner = 1
end
class Child < Base
  include Greeting
  prepend Loud
  def initialize(size, extra: 1)
    size += extra
    super(size)
  end
  def greet(name = 'all')
    name += '!'
    super
  end
  alias welcome greet
end
child = Child.new(1)
p child.greet, child.welcome('me'), child > Base.new(1), Base.made, Child.count, Child.ancestors.first(5), Child::DEFAULT
p child.inspect.sub(/0x\h+/, ''), child.respond_to?(:inner), child.respond_to?(:inner, true), child.send(:inner)
p Child < Base, Base <= Child, Child <=> String, Child.instance_methods(false).sort, Base.subclasses, Base.singleton_methods(false).sort
fails { child.inner }
fails { child.secret }
fails { Base.hidden }
fails { nil.upcase }
fails { nope }
fails { Child::String }
fails { Base.new }
fails { Object.new(1) }
fails { child.dup.freeze.size = 2 }
fails { eval('class Child < String; end') }
fails { eval('module Child; end') }
fails { Integer.new }

class Ghost < BasicObject
  def method_missing(name, *args, **keys) = name.start_with?('get_') ? [name, args, keys] : super
  def respond_to_missing?(name, _) = name.start_with?('get_')
end
p Ghost.new.get_x(1, a: 2), [Ghost.new].flatten.size
fails { Ghost.new.other }

anonymous = Class.new(Base) do
  %w[a b].each { |name| define_method("#{name}?") { |x = 1| return [name, x, size] } }
  def to_s = 'custom'
end
p anonymous.name, anonymous.new(3).b?, "#{anonymous.new(1)}"
Named = anonymous
Named.class_eval { def added = 1 }
Named.class_eval 'def text = @size'
one = Named.new(4)
def one.own = 2
one.instance_eval { def also = 3 }
one.extend(Loud)
p Named.name, one.added, one.text, one.clone.own, one.dup.respond_to?(:own), one.singleton_methods.sort, one.class
p one.instance_exec(2) { |n| @size * n }, one.instance_variables, one.instance_variable_get('@size'), one.is_a?(Loud)
Named.send(:undef_method, :size)
Named.send(:remove_method, :added)
p one.respond_to?(:size), Named.method_defined?(:added), Base.method_defined?(:size)

module Tools
  LIMIT ||= 3
  SECRET = 1
  private_constant :SECRET
  module Inner
    def self.limit = [LIMIT, SECRET, Module.nesting]
  end

  module_function

  def tool = :tool
end
p Tools.tool, Tools::Inner.limit, Object.const_get('Tools::LIMIT'), Tools.const_defined?(:Nope), Tools.constants.sort
fails { Tools::SECRET }
fails { Tools.const_get(:lower) }

class String
  def shout = "#{self}!"
end
class List < Array
  def second = self[1]
end
p 'a'.shout, List[1, 2].second, List.new(2, 0).dup.class, self, self.class
class Key
  def hash = 1
  def eql?(other) = other.is_a?(Key)
end
p({ Key.new => 1 }[Key.new], [Key.new, Key.new].uniq.size)
class Countdown
  include Enumerable
  def each(&block) = 3.downto(1, &block)
end
p Countdown.new.sort, Countdown.new.first(2), Countdown.new.each_slice(2).to_a

Point = Struct.new(:x, :y) { def sum = x + y }
point = Point.new(1, 2)
point.x += 1
point[:y] = 5
p point, point.sum, point.to_h, point == Point[2, 5], point.to_a, point[-1], point.map(&:succ), Point.members, point.dup
p Struct.new(:a, keyword_init: true).new(a: { b: 1 }).dig(:a, :b), (point in { x: 2 }), Point.new(1)
fails { Point.new(1, 2, 3) }
fails { point[:z] }
fails { point[2] }

local = 1
scope = binding
scope.local_variable_set(:added, 2)
eval('local += added; third = 3', scope)
p local, scope.eval('third'), scope.local_variable_defined?(:third), defined?(third), eval('[__FILE__, __LINE__]', nil, 'f', 7)
p nil.to_a, nil & 1, true ^ true, nil.inspect, Array(nil), Array(a: 1), String(1), 5.then { _1 + 1 }, 5.tap { }

class Integer
  def -(other) = :patched
end
p 2 - 1
