require_relative "../prelude"

i = 0
p(while true
  i += 1
  next if i < 3
  break i * 2
end)
begin i += 1 end until true
for a, b in [[1, 2], [3, 4]] do last = a + b end
p i, a, last, [1, 2, 3].each { |n| break n * 10 if n == 2 }, [1, 2].map { |n| next 0, 1 if n == 1; n }
p (1..10).select { |n| true if (n % 4 == 0)..(n % 2 == 0) }, (1..10).select { |n| true if (n % 4 == 0)...(n % 2 == 0) }
p loop { raise StopIteration }, catch(:out) { 5.times { |n| throw :out, n if n == 3 } }, catch { |tag| throw tag }
fails { throw :nowhere }
tries = 0
[1].each { tries += 1; redo if tries < 3 }
p tries

def find_first = [1, 2].each { |n| [3].each { return n } }
def orphan = proc { return 1 }
def breaking = proc { break 1 }
p find_first, -> { [1].each { return 2 }; 3 }.call, -> { break 4 }.call
fails { orphan.call }
fails { breaking.call }
def yielding = yield
fails { yielding }

def kind(value)
  case value
  when nil, true then :special
  when 1..5, *[7, 8] then :small
  when /\A(\d)x/ then $1
  when String, Symbol then :text
  when ->(v) { v.respond_to?(:each) } then :many
  end
end
p [nil, 2.5, 8, '4x', :a, [], 99].map { kind(_1) }, (case when false then 1 else 2 end)

def guarded(log)
  log << :body
  yield
rescue TypeError, *[KeyError] => e
  log << e.class << $!.message
  retry if log.size < 4
  :rescued
else
  :else
ensure
  log << :ensure
end
p guarded(log = []) { 1 }, log, guarded(log = []) { raise KeyError, 'k' }, log, guarded(log = []) { break :broke }, log, $!
class Custom < StandardError
  attr_reader :code
  def initialize(message = 'default', code: 1)
    super(message)
    @code = code
  end
end
fails { raise Custom }
fails { raise Custom.new('x'), 'other' }
fails { raise 1 }
fails { raise }
fails { raise Errno::ENOENT, 'file' }
fails { (raise NotImplementedError) rescue 1 }
begin
  (Integer('z') rescue raise Custom.new(code: 5))
rescue Custom => e
  p e, e.code, e.cause.class, e.backtrace.first[/:\d+:/], e.is_a?(StandardError)
end

def shape(value)
  limit = 5
  case value
  in Integer | Float => n if n > limit then "big #{n}"
  in ^limit then 'limit'
  in [] then 'empty'
  in [Symbol => head, *tail] then [head, tail]
  in [*, 'x', found, *] then found
  in { name: String => name, **nil } then name
  in { name:, **rest } then rest
  in {} then 'no keys'
  in nil then 'nil'
  end
end
p [9, 5, [], [:a, 1], [1, 'x', 2, 3], { name: 'n' }, { name: 1, age: 2 }, {}, nil].map { shape(_1) }
fails { shape(1) }
{ a: [1, 2] } => { a: [_, second] }
p second, (1 in String)

'ab' =~ /(a)(x)?/
p $~[0], $1, $2, $`, $', $&, $+, defined?($1), defined?($2)
def other_frame = 'z' =~ /(z)/
other_frame
p $1, (/(?<year>\d+)/ =~ 'in 2020'), year
p [defined?(i), defined?(nope), defined?(String), defined?(Nope::X), defined?(@a), defined?(puts), defined?(1.nope)]
p [defined?(nil), defined?(self), defined?(true), defined?(z = 1), defined?(yield), defined?(super), defined?($no), defined?(i && nope)]
p [defined?([nope]), defined?(String.new), defined?((i)), defined?(@@a), defined?(!nope), defined?("#{nope}")]
p <<~TEXT, <<-'RAW', 'a' "b#{i}", :"s#{i}", %W[a#{i} b], %i[a], ?a, 2**70, 0b11, 1_0.5e1, __method__, __LINE__
    indented #{i}
  less \
  joined
TEXT
  raw\n
  RAW
