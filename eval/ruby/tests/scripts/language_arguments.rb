require_relative "../prelude"

def all(a, b = a * 2, *c, d, e:, f: e + 1, **g, &h) = [a, b, c, d, e, f, g, h&.call]
p all(1, 2, e: 3), all(1, 2, 3, 4, 5, e: 6, f: 7, z: 8) { 9 }, all(*[1, 2], **{ e: 1, 'x' => 2 })
fails { all(1, e: 1) }
fails { all(1, 2) }
def keys(a:, b: 2) = [a, b]
fails { keys(a: 1, c: 2, d: 3) }
fails { keys({ a: 1 }) }
def options(a, h = {}) = [a, h]
p options(1, x: 2), options(x: 2), options(1, **{})
def forward(...) = all(...)
p forward(1, 2, e: 3) { 4 }
def pass(&) = [1].map(&)
p(pass { _1 + 1 })
def nested((a, (b, *c)), d) = [a, b, c, d]
p nested([1, [2, 3, 4]], 5), nested(1, 2)
x = 1
p({ x: }, [[1, 2]].map { _1 }, [[1, 2]].map { _1 + _2 })

def give(*values) = yield(*values)
p give([1, 2]) { |a| a }, give([1, 2]) { |a,| a }, give([1, 2]) { |a, b, c| [a, b, c] }, give([1, 2]) { |*a| a }
p give([1, 2]) { |a, *b| b }, give(1, 2) { |a| a }, give { |a = 5| a }, give([1, 2]) { |a = 5| a }
p give([1, 2, 3]) { |a = 5, b = 6| [a, b] }, give([1, 2, 3]) { |*a, b| [a, b] }, give(1, 2) { |_, _| _ }
p give([1, 2]) { |a, k: 1| [a, k] }, give(1) { |a; x| x }, x
fails { give([1, 2], &->(a, b) { a }) }
fails { ->(a, b = 1) {}.call }

p [proc {}, proc { |a| }, proc { |a, b| }, proc { |*a| }, proc { |a, b = 1| }, proc { |a = 1| }, proc { |a, k: 1| }].map(&:arity)
p [-> {}, ->(a, b = 1) {}, ->(k:) {}, ->(k: 1) {}, ->(a, k: 1) {}, ->(*a, k:) {}, ->(**k) {}].map(&:arity)
p method(:all).parameters, method(:all).arity, proc { |a, d = 1| }.parameters
add = ->(a, b, c) { a + b + c }
p add.curry[1][2][3], add.curry.(1, 2).(3), (:succ.to_proc >> ->(n) { n * 2 }).call(1), (method(:Array) << :abs.to_proc).call(-1)
p lambda(&proc {}).lambda?, proc(&-> {}).lambda?, 1.method(:+).unbind.bind(2).call(3), [1, 2].map(&2.method(:*))

a, (b, *c), *d, e = 1, [2, 3], 4
p [a, b, c, d, e]
a, b = b, a
*f, g = nil
h = *1..3
list = [0, 0]
list[0], list[1] = 'ab'.chars
p [a, b, f, g, h, list, (a, b = 5)]
counts = Hash.new(0)
counts[:a] += 1
counts[:b] ||= 2
counts[:a] &&= 7
missing = nil
p counts, missing&.size, (missing&.size += 1), (counts[:c] = 3)
