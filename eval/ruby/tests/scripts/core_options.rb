require_relative '../prelude'
require 'securerandom'
require 'stringio'
require 'time'
require 'timeout'

# Times keep what is finer than a nanosecond.
time = Time.at(1.2).utc
p time.to_f, time, time.subsec, time + 0.1 - time, time.round(1), time <=> Time.at(1.199999999r)
p Time.utc(2020, 1, 1, 0, 0, 1.5).to_r, (Time.at(0.9) - 0.2).usec
p Time.new(2020, 1, 1, 0, 0, 0, '-11:30').strftime('%z %:z %_7z %-z %%z %::z %H é')
fails { Time.at(1, 2, 'usec') }

# Sequences and sizes.
p 1.step(10, 4) == 1.step(10, 4), 1.step.size, 1.step(2, 1/2r).to_a, (1...7).%(3), (1...7).%(3).size
p 42.step(100, Float::INFINITY).to_a, (..1).step(2).class, 10.step(1, -3).end
p (1..4).lazy.take(2).size, (1..4).lazy.drop(3).size, 'a'.upto('c').size, 1.then.size
fails { 1.step(2, to: 3) { } }
p (1..).cover?(2...), (1...).cover?(2..)

# Arrays at both ends.
queue = [1, 2, 3]
p 20.times.map { |n| n.odd? ? queue.shift : queue.unshift(n, -n).pop }, queue.shift(2), queue
queue[1] = :x
p queue.push(4).insert(1, 5), queue.first, queue.length
p({ 2.0 => 1 }.assoc(2))
fails { {}.default_proc = ->(a) { a } }

# Long text that is not ASCII, before and after a change.
text = 'aé€😀' * 30
p [100, 101, 3, -1, 119, 120].map { text[_1] }, text.index('€', 50), text.rindex('a'), text =~ /😀\z/
match = text.match(/é/)
text.prepend('üü')
p text.size, text[101, 3], text =~ /é/, match.pre_match, text.b.size, text.force_encoding('binary').size
p 'é'.end_with?("\xA9"), 'é'.delete_prefix("\xC3"), 'é' <=> 'é'.b, "ɤ\u2C5F".upcase.codepoints
p 'ẞıᏸ'.downcase(:fold), 'ᾲ'.capitalize.codepoints, 'ᾼ'.swapcase, 'a_b'.tr('_', '-')
fails { 'a'.upcase(:ascii, :fold) }
fails { 'a'.encode(xml: :other) }
fails { (+'ab').then { |s| s.gsub(/a/) { s << 'x' } } }
p Regexp.new('[\x80-\xff]', nil, 'n').match?('a'), "key#{1}".to_sym.equal?(:key1)

# Procs, methods and structs.
add = proc { |a, b| [a, b] }
p add.curry.lambda?, add.curry[1][2], (add >> add).lambda?, add == add.dup
p [].method(:map) == [].method(:map), 1.method(:+).hash == 1.method(:+).hash
fails { ->(a, b = 1) { }.curry(3) }
fails { Class.new { define_method(:a, String.instance_method(:size)) } }
point = Struct.new(nil, :x, :y).new(1, 2)
p point.deconstruct_keys([:x]), point.class.keyword_init?
fails { point.values_at(2) }
fails { Object.new.clone(freeze: 1) }

# Numbers.
p 1 >> 2**64, -1 << -2**64, Float::NAN.denominator, Random.new(1).hex(4), -7 / 2, -7 % 3
fails { Integer('1', exception: nil) }

# Exceptions.
p Errno::ENOENT::Errno, Errno::EINVAL.new('a', 'b').message, SystemExit.new(false, 'bye').status
fails { KeyError.new.key }
fails { raise 'a', cause: 1 }
fails { RuntimeError.new.set_backtrace([1]) }
p StringIO.new.tap { printf(_1, '%d', 1) }.string, Timeout.timeout(5) { sleep 0 }
