# Checks of numbers, Random and `format`. Each gives what Ruby 3.1 shows, and then the code.

require_relative "../prelude"

check('(13835058055282163714/3)') { (2**62).+(Rational(2, 3)) }
check('-5.75') { (-3.75).+(-2) }
check('254.7') { (255).+(-0.3) }
check('-9223372036854775811') { (-2**63).-(3) }
check('-1') { (2).-(3) }
check('-1.75') { (-3.75).-(-2) }
check('21') { (7).*(3) }
check('14') { (-7).*(-2) }
check('-20000000000000000000000000') { (10**25).*(-2) }
check('(0/1)') { (0)./(Rational(2, 3)) }
check('1.5e+20') { (1e20)./(Rational(2, 3)) }
check('2') { (7)./(3) }
check('0.24999999999999978') { (-3.75).%(Rational(2, 3)) }
check('-1.5') { (2.5).%(-2) }
check('2.0') { (2).%(Float::INFINITY) }
check('[-333333333333333377024, -0.25658458281139496]') { (1e20).divmod(-0.3) }
check('[-24, -0.19999999999999973]') { (7).divmod(-0.3) }
check('[-128, -1]') { (255).divmod(-2) }
check('10') { (7).div(Rational(2, 3)) }
check('2') { (7).div(3) }
check('5000000000000000000000002') { (-10**25-5).div(-2) }
check('6.917529027641082e+18') { (2**62).fdiv(Rational(2, 3)) }
check('4.611686018427388e+18') { (-2**63).fdiv(-2) }
check('-0.05') { (0.1).fdiv(-2) }
check('(1/6)') { (Rational(7, 2)).remainder(Rational(2, 3)) }
check('0.06666666666667298') { (2**62).remainder(-0.3) }
check('255') { (255).remainder(10**20) }
check('-5.625') { (-3.75).quo(Rational(2, 3)) }
check('(7/3)') { (7).quo(3) }
check('(765/2)') { (255).quo(Rational(2, 3)) }
check('0') { (-0.0).<=>(0.0) }
check('0') { (0.0).<=>(0) }
check('0') { (0).<=>(0.0) }
check('true') { (-0.0).==(0) }
check('true') { (Float::INFINITY).==(Float::INFINITY) }
check('true') { (0).==(0) }
check('true') { (0.0).<(Rational(2, 3)) }
check('true') { (2.5).<(10**20) }
check('true') { (2).<(Float::INFINITY) }
check('true') { (-0.0).eql?(0.0) }
check('true') { (Float::INFINITY).eql?(Float::INFINITY) }
check('true') { (0.0).eql?(0.0) }
check('[3.0, Infinity]') { (Float::INFINITY).coerce(3) }
check('[0.6666666666666666, -0.0]') { (-0.0).coerce(Rational(2, 3)) }
check('[Infinity, 2.0]') { (2).coerce(Float::INFINITY) }
check('16581375') { (255) ** (3) }
check('2.1267647932558654e+37') { (2**62) ** (2.0) }
check('8') { (2) ** (3) }
check('"0.1"') { (0.1).to_s }
check('-3') { (-3.75).to_i }
check('-0.3333333333333333') { (Rational(-1, 3)).to_f }
check('(7/2)') { (Rational(7, 2)).to_r }
check('(7/2)') { (Rational(7, 2)).abs }
check('NaN') { (Float::NAN).-@ }
check('true') { (0).zero? }
check('2.5') { (2.5).nonzero? }
check('false') { (-2**63).positive? }
check('true') { (Rational(-1, 3)).negative? }
check('false') { (Float::NAN).finite? }
check('1') { (Float::INFINITY).infinite? }
check('true') { (-2**63).integer? }
check('-9223372036854775808') { (-2**63).numerator }
check('1125899906842624') { (2.675).denominator }
check('(8/3)') { (2.675).rationalize(0.01) }
check('300') { (255).round(-2) }
check('191.1') { 191.05.round(1) }
check('701.2') { 701.15.round(1) }
check('0.2') { (0.285).floor(1) }
check('NaN') { (Float::NAN).floor(1) }
check('3') { (Rational(7, 2)).floor }
check('128.7898') { 128.78975.ceil(4) }
check('184.1') { 184.05.ceil(1) }
check('2.5') { (2.5).ceil(2) }
check('-3') { (-3.75).truncate }
check('1234.5') { (1234.5678).truncate(1) }
check('2.5') { (2.5).truncate(1) }
check('2.5') { (2.5).clamp(1, 5) }
check('"ÿ"') { (255).chr('UTF-8') }
check('10000000000000000000000001') { (10**25).succ }
check('1') { (2).pred }
check('true') { (7).odd? }
check('11') { (10**25).size }
check('2') { (2).bit_length }
check('0') { (0).&(-6) }
check('41505174165846491136') { (2**62).|(2**65) }
check('-9223372036854775803') { (-2**63).^(5) }
check('6') { (-7).~ }
check('-11805916207174113034240005902958103587056517120') { (-10**25-5).<<(70) }
check('-542102') { (-10**25-5).>>(64) }
check('3') { (7).[](1, 3) }
check('true') { (255).allbits?(6) }
check('true') { (7).anybits?(6) }
check('14') { (0).gcd(14) }
check('4') { (2).lcm(-4) }
check('-5') { (2**62).pow(5, -7) }
check('[255]') { (255).digits(256) }
check('[1, 4, 7, 10]') { 1.step(10, 3).to_a }
check('[1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7000000000000002, 1.8, 1.9, 2.0]') { 1.0.step(2.0, 0.1).to_a }
check('[10, 6, 2]') { 10.step(by: -4, to: 0).to_a }
check('[1, 3]') { 1.step(by: 2).first(2) }
check('! ArgumentError: step can\'t be 0') { 1.step(3, 0) { } }
check('[0, 1, 2]') { 3.times.to_a }
check('3') { 3.times.size }
check('[1, 2, 3]') { 1.upto(3.5).to_a }
check('[3, 2, 1]') { 3.downto(1).to_a }
check('! ArgumentError: comparison of Integer with String failed') { 1.upto('a') { } }
check('100000000000000000000') { Integer.sqrt(10**40) }
check('1.4142135623730951') { Math.sqrt(2) }
check('921.0340371976183') { Math.log(10**400) }
check('-Infinity') { Math.log(0) }
check('3.0') { Math.log(8, 2) }
check('3.0') { Math.cbrt(27) }
check('24.0') { Math.gamma(5) }
check('5.0') { Math.hypot(3, 4) }
check('! TypeError: can\'t convert String into Float') { Math.sin('a') }
check('! TypeError: can\'t convert nil into Float') { Math.log2(nil) }
check('! ArgumentError: invalid value for convert(): "x"') { Rational('x') }
check('! ZeroDivisionError: divided by 0') { Rational(1, 0) }
check('(3/2)') { Rational(0.5, '1/3') }
check('(3/2)') { 3r/2 }
check('! TypeError: can\'t convert nil into Rational') { Rational(nil) }
check('1.7976931348623157e+308') { Float::MAX }
check('2.2250738585072014e-308') { Float::MIN }
check('1') { {Rational(1, 2) => 1}[Rational(2, 4)] }
check('[(1/2), 1, 2.5]') { [1, 2.5, Rational(1, 2)].sort }
check('12') { Integer("12") }
check('31') { Integer(" 0x1f\n") }
check('10') { Integer("1_0") }
check('! ArgumentError: invalid value for Integer(): "1e3"') { Integer("1e3") }
check('! ArgumentError: invalid value for Integer(): ""') { Integer("") }
check('! ArgumentError: invalid value for Integer(): "09"') { Integer("09") }
check('! ArgumentError: invalid value for Integer(): "1."') { Integer("1.") }
check('! ArgumentError: invalid value for Integer(): "1\u0000"') { Integer("1\0") }
check('! TypeError: can\'t convert nil into Integer') { Integer(nil) }
check('! TypeError: can\'t convert true into Integer') { Integer(true) }
check('! TypeError: can\'t convert Symbol into Integer') { Integer(:a) }
check('! TypeError: can\'t convert Array into Integer') { Integer([]) }
check('2') { Integer(2.9) }
check('! FloatDomainError: NaN') { Integer(Float::NAN) }
check('nil') { Integer("z", exception: false) }
check('3') { Integer(Rational(7, 2)) }
check('! ArgumentError: invalid value for Integer(): "0x1.8p1"') { Integer("0x1.8p1") }
check('! ArgumentError: invalid value for Integer(): "+ 1"') { Integer("+ 1") }
check('12.0') { Float("12") }
check('31.0') { Float(" 0x1f\n") }
check('10.0') { Float("1_0") }
check('1000.0') { Float("1e3") }
check('! ArgumentError: invalid value for Float(): ""') { Float("") }
check('9.0') { Float("09") }
check('! ArgumentError: invalid value for Float(): "1."') { Float("1.") }
check('! TypeError: can\'t convert nil into Float') { Float(nil) }
check('! TypeError: can\'t convert true into Float') { Float(true) }
check('! TypeError: can\'t convert Symbol into Float') { Float(:a) }
check('! TypeError: can\'t convert Array into Float') { Float([]) }
check('2.9') { Float(2.9) }
check('NaN') { Float(Float::NAN) }
check('nil') { Float("z", exception: false) }
check('3.5') { Float(Rational(7, 2)) }
check('3.0') { Float("0x1.8p1") }
check('! ArgumentError: invalid value for Float(): "+ 1"') { Float("+ 1") }
check('255') { Integer("ff", 16) }
check('255') { Integer("0xff", 16) }
check('10') { Integer("010", 10) }
check('! ArgumentError: base specified for non string value') { Integer(1, 2) }
check('! ArgumentError: invalid value for Integer(): "2"') { Integer("2", 2) }
check('! ArgumentError: invalid radix 99') { Integer("1", 99) }
check('[0.22199317108973948, 0.8707323061773764, 0.20671915533942642]') { r = Random.new(-5); Array.new(3) { r.rand } }
check('[0, 0, 0]') { r = Random.new(-5); Array.new(3) { r.rand(1) } }
check('[53, 94, 44]') { r = Random.new(2**127+9); Array.new(3) { r.rand(100) } }
check('[1608637542, 3421126067, 4083286876]') { r = Random.new(42); Array.new(3) { r.rand(2**32) } }
check('[739796338650, 267455450919, 575952696556]') { r = Random.new(2**127+9); Array.new(3) { r.rand(2**40+1) } }
check('[8, 9, 7]') { r = Random.new(2**127+9); Array.new(3) { r.rand(3..9) } }
check('! ArgumentError: invalid argument - 0') { r = Random.new(2**32); Array.new(3) { r.rand(0) } }
check('! ArgumentError: invalid argument - 2...2') { r = Random.new(2**127+9); Array.new(3) { r.rand(2...2) } }
check('["f\\xDC\\xE1_\\xB3", "\\\\\\x03b\\xF3\\x0E", "j\\xF4c\\xBBG"]') { r = Random.new(42); Array.new(3) { r.bytes(5) } }
check('[42, 42, 42]') { r = Random.new(42); Array.new(3) { r.seed } }
check('[4, 7, 6]') { r = Random.new(-5); Array.new(3) { r.then { (1..7).to_a.sample(random: r) } } }
check('[4, 9, 6, 7]') { srand(7); [rand(10), rand(10), Random.rand(9), srand(1)] }
check('[0.07630828937395717, 0.7799187922401146, 3, 7]') { srand(7); [rand(0), rand(0), Random.rand(9), srand(1)] }
check('[0.07630828937395717, 0.7799187922401146, 3, 7]') { srand(7); [rand(nil), rand(nil), Random.rand(9), srand(1)] }
check('[4, 1, 6, 7]') { srand(7); [rand(-5), rand(-5), Random.rand(9), srand(1)] }
check('[1, 2, 6, 7]') { srand(7); [rand(1..3), rand(1..3), Random.rand(9), srand(1)] }
check('[nil, nil, 4, 7]') { srand(7); [rand(3..1), rand(3..1), Random.rand(9), srand(1)] }
check('[1, 0, 6, 7]') { srand(7); [rand(2.5), rand(2.5), Random.rand(9), srand(1)] }
check('"100000000000000000000"') { format('%d', 1e20) }
check('"   +7"') { format('%+5d', 7) }
check('"-9223372036854775808|"') { format('%-5d|', -2**63) }
check('"100000000000000000000"') { format('%05d', 1e20) }
check('"012"') { format('%.3d', "12") }
check('"ff"') { format('%x', 255) }
check('"0x..f9"') { format('%#x', -7) }
check('"11110100001000111111"') { format('%08b', 999999.5) }
check('"014"') { format('%#o', "12") }
check('"+56bc75e2d63100000"') { format('%+x', 1e20) }
check('"..f8000000000000000"') { format('%.10x', -2**63) }
check('"0XF423F"') { format('%#X', 999999.5) }
check('"-9223372036854775808.000000"') { format('%f', -2**63) }
check('"NaN"') { format('%.2f', Float::NAN) }
check('"1000000"') { format('%.0f', 999999.5) }
check('"4"') { format('%#.0f', Rational(7, 2)) }
check('"000002.000"') { format('%010.3f', 2) }
check('"1.234000e-05"') { format('%e', 0.00001234) }
check('"-7.0E+00"') { format('%.1E', -7) }
check('"5.015"') { format('%g', 5.015) }
check('"2.00000"') { format('%#g', 2) }
check('"7"') { format('%.3g', 7) }
check('"NaN"') { format('%.10g', Float::NAN) }
check('"0x1.4p+1"') { format('%a', 2.5) }
check('"-0x1.ep+1"') { format('%.1a', -3.75) }
check('"NaN"') { format('%s', Float::NAN) }
check('"5.015"') { format('%p', 5.015) }
check('"     |"') { format('%5.2s|', nil) }
check('"NaN   |"') { format('%-6s|', Float::NAN) }
check('"\a"') { format('%c', 7) }
check('"001.0 x"') { "%<a>05.1f %{b}" % {a: 1, b: :x} }
check('! KeyError: key{c} not found') { "%{c}" % {a: 1} }
check('""') { "%{a}" % {a: nil} }
check('"{:a=>1}"') { "%s" % {a: 1} }
check('"2 1"') { "%2$s %1$s" % [1, 2] }
check('"1   "') { "%*d" % [-4, 1] }
check('! ArgumentError: too few arguments') { "%s %s" % [1] }
check('! ArgumentError: incomplete format specifier; use %% (double %) instead') { "%" % [] }
check('"%%\n"') { "%%%\n" % 1 }
check('""') { "%s" % nil }
check('! ArgumentError: malformed format string - %z') { "%z" % 1 }
check('#<Encoding:ASCII-8BIT>') { ("%s" % "\xFF".b).encoding }

puts "#{$checks} checks"
