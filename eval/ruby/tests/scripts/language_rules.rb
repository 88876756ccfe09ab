require_relative '../prelude'

# Early exits, in the shapes that lowering turns into branches.
def grade(n)
  return :none unless n
  n += 1
  return :low if n < 3
  (return :odd) if n.odd?
  n > 10 ? (return :high) : n
end
p [nil, 1, 4, 11, 5].map { |n| next grade(n) if n; :skipped }, grade(nil)

# A frame that a closure keeps is not used again.
def counter(n) = -> { n += 1 }
first, second = counter(0), counter(10)
p [first.(), second.(), first.()]
def found(text) = (text =~ /b/ if text; $~&.[](0))
p [found('b'), found(nil)]

# Arguments.
fails { [[1, 2]].map { |a, **rest| a } }
fails { [[1, 2]].map { |a = 0, **rest| a } }
fails { ->(a, **nil) { a }.call(b: 1) }
listed = Class.new { def to_ary = [1, 2] }.new
fails { [[*listed].size, Array(listed).size] }
shy = Class.new { def to_ary = [1]; def respond_to?(*) = false }.new
fails { [shy].flatten.first.equal?(shy) }
order = []
target = ->(name) { order << name; {} }
target.(:a)[0], target.(:b)[0] = order << :right, 2
p order

# Hooks.
class Watched
  %i[method_added method_removed method_undefined singleton_method_added].each do |hook|
    define_singleton_method(hook) { |name| p [hook, name] }
  end
  def a = __callee__
  alias b a
  alias c a
  remove_method :a
  undef_method :c
end
p Watched.new.b

# Constants, and what was found for them before.
module Outer
  module Inner
    def self.kind = String
  end
  Hidden = 1
  private_constant :Hidden
end
p Outer::Inner.kind
Outer.const_set(:String, Integer)
p Outer::Inner.kind
fails { Class.new { include Outer }::Hidden }
fails { Outer.private_constant :Absent }
fails { Outer.const_get(:'Inner::X') }
fails { Outer.class_variable_set(:a, 1) }
nameless = Module.new.tap { _1.const_set(:Part, Class.new) }
Named = nameless
p Named::Part, Watched.singleton_class.singleton_class.superclass
fails { Class.new.freeze.singleton_class.frozen? }
fails { Object.new.public_method(:puts) }

# Methods that are replaced after their first use.
p 1.is_a?(Outer), [1].size
Integer.include(Outer)
class Array
  def size = :replaced
end
p 1.is_a?(Outer), [1].size

# Globals and source code.
fails { $: = [] }
fails { $stdout = nil }
fails { eval("# coding: us-ascii\n[\"a\#{1}\".encoding, __ENCODING__]") }
fails { eval("1\n\n# encoding: binary\n''.encoding") }
begin
  eval('def leaves; break; end')
rescue SyntaxError => e
  p e.class
end
