# Checks of String and Symbol. Each gives what Ruby 3.1 shows, and then the code.

require_relative "../prelude"

check('11') { "Hello World".size }
check('9') { "aabbcc-\\^".bytesize }
check('"ONE\nTWO\r\n\n\nEND"') { "one\ntwo\r\n\n\nend".upcase }
check('"éàß日本😀"') { "éÀß日本😀".downcase }
check('"Éàß日本😀"') { "éÀß日本😀".capitalize }
check('"ONE\nTWO\r\n\n\nEND"') { "one\ntwo\r\n\n\nend".swapcase }
check('"AABBCC-\\\\^"') { "aabbcc-\\^".upcase(:ascii) }
check('"éàss日本😀"') { "éÀß日本😀".downcase(:fold) }
check('"Az9"') { "Az9\0".strip }
check('"Az9\u0000"') { "Az9\0".lstrip }
check('"  pad"') { "  pad\t\n".rstrip }
check('"  pad\t"') { "  pad\t\n".chomp }
check('"Az9\u0000"') { "Az9\0".chomp("") }
check('"one\ntwo\r\n\n\nen"') { "one\ntwo\r\n\n\nend".chomp("d") }
check('"Az9\u0000"') { "Az9\0".chomp(nil) }
check('"-0x1_"') { "-0x1_f".chop }
check('" "') { "  pad\t\n".chr }
check('233') { "éÀß日本😀".ord }
check('",,c,,b,a"') { "a,b,,c,,".reverse }
check('"a\xFFc"') { "a\xFFb".succ }
check('459') { "-0x1_f".sum }
check('-31') { "-0x1_f".hex }
check('-31') { "-0x1_f".oct }
check('0') { "a,b,,c,,".to_i }
check('11189196') { "aabbcc-\\^".to_i(16) }
check('! ArgumentError: invalid radix 1') { "  pad\t\n".to_i(1) }
check('-31') { "-0x1_f".to_i(0) }
check('-1.0') { "-0x1_f".to_f }
check('(0/1)') { "éÀß日本😀".to_r }
check(':"Az9\x00"') { "Az9\0".to_sym }
check('"\"-0x1_f\""') { "-0x1_f".inspect }
check('"\\"a\\\\xFFb\\""') { "a\xFFb".dump }
check('"Az9\u0000"') { "Az9\0".dump.undump }
check('"\xC3\xA9\xC3\x80\xC3\x9F\xE6\x97\xA5\xE6\x9C\xAC\xF0\x9F\x98\x80"') { "éÀß日本😀".b }
check('[]') { "".chars }
check('[]') { "".bytes }
check('[111, 110, 101, 10, 116, 119, 111, 13, 10, 10, 10, 101, 110, 100]') { "one\ntwo\r\n\n\nend".codepoints }
check('["a"]') { "a".lines }
check('["one", "two", "", "", "end"]') { "one\ntwo\r\n\n\nend".lines(chomp: true) }
check('["éÀß日本😀"]') { "éÀß日本😀".lines("") }
check('["Az9\u0000"]') { "Az9\0".lines("", chomp: true) }
check('["aabbcc-\\\\^"]') { "aabbcc-\\^".lines(",") }
check('["a\xFFb"]') { "a\xFFb".lines(nil) }
check('["a", ",", "b", ",", ",", "c", ",", ","]') { "a,b,,c,,".grapheme_clusters }
check('[]') { "".each_char.to_a }
check('["Hello World"]') { "Hello World".each_line.to_a }
check('false') { "a\xFFb".valid_encoding? }
check('false') { "\xC3\xA9z".b.ascii_only? }
check('#<Encoding:ASCII-8BIT>') { "\xC3\xA9z".b.encoding }
check('"Az9\u0000"') { "Az9\0".scrub }
check('"Az9\u0000"') { "Az9\0".scrub("?") }
check('"Az9\u0000"') { "Az9\0".scrub { "<#{_1.unpack1("H*")}>" } }
check('[65, 122, 57, 0]') { "Az9\0".unicode_normalize(:nfd).bytes }
check('true') { "Hello World".unicode_normalized? }
check('"pad"') { "  pad\t\n".strip! }
check('"HELLO WORLD"') { "Hello World".upcase! }
check('"  pad\t"') { "  pad\t\n".chomp! }
check('"  pad\t"') { "  pad\t\n".chop! }
check('"one\ntwo\r\nend"') { "one\ntwo\r\n\n\nend".squeeze! }
check('"z\xA9\xC3"') { "\xC3\xA9z".b.reverse! }
check('"a\xFFc"') { "a\xFFb".succ! }
check('! FrozenError: can\'t modify frozen String: "a\\xFFb"') { "a\xFFb".freeze.strip! }
check('! FrozenError: can\'t modify frozen String: "a\\xFFb"') { "a\xFFb".freeze << "a" }
check('""') { "a\xFFb".clear }
check('"Hello WorldHello World"') { "Hello World".*(2) }
check('! ArgumentError: negative argument') { "a".*(-1) }
check('"Hello Worldé"') { "Hello World".+("é") }
check('! TypeError: no implicit conversion of Integer into String') { "a,b,,c,,".+(1) }
check('! TypeError: no implicit conversion of nil into String') { "a\xFFb".+(nil) }
check('"Hello Worldé"') { "Hello World".<<(233) }
check('! RangeError: -1 out of char range') { "a\xFFb".<<(-1) }
check('"\xC3\xA9zab"') { "\xC3\xA9z".b.concat("a", 98) }
check('"xyéÀß日本😀"') { "éÀß日本😀".prepend("x", "y") }
check('"q"') { "a".replace("q") }
check('"ébébéÀß日本😀ébéb"') { "éÀß日本😀".center(14, "éb") }
check('"\xC3\xA9z  "') { "\xC3\xA9z".b.ljust(5) }
check('"0000\xC3\xA9z"') { "\xC3\xA9z".b.rjust(7, "0") }
check('! ArgumentError: zero width padding') { "éÀß日本😀".ljust(3, "") }
check('["\xC3\xA9z"]') { "\xC3\xA9z".b.split }
check('["  pad\t\n"]') { "  pad\t\n".split(",") }
check('["-0x1_f"]') { "-0x1_f".split(",", -1) }
check('["  pad\t\n"]') { "  pad\t\n".split(",", 2) }
check('["aabbcc-\\\\^"]') { "aabbcc-\\^".split(" ", 2) }
check('["Az9\u0000"]') { "Az9\0".split(" ", -1) }
check('["A", "z", "9", "\u0000"]') { "Az9\0".split("") }
check('["-", "0", "x1_f"]') { "-0x1_f".split("", 3) }
check('["o", "ne\ntwo\r\n\n\nend"]') { "one\ntwo\r\n\n\nend".split(//, 2) }
check('["éÀß日本😀"]') { "éÀß日本😀".split(/(,)/) }
check('["  pad\t\n"]') { "  pad\t\n".split(/(,)|(b)/, -1) }
check('["a,b,,c,,"]') { "a,b,,c,,".split(/ /) }
check('["-", "0", "x", "1", "_", "f"]') { "-0x1_f".split(/\s*/) }
check('["a", ",", "b", ",,", "c", ",,"]') { "a,b,,c,,".split(/\b/) }
check('["aabbcc-\\\\^"]') { "aabbcc-\\^".split(/^/) }
check('["one", "\ntwo\r", "\n", "\n", "\nend", ""]') { "one\ntwo\r\n\n\nend".split(/$/, -1) }
check('["Hello World"]') { "Hello World".split(nil, 1) }
check('! TypeError: wrong argument type Integer (expected Regexp)') { "aabbcc-\\^".split(1) }
check('["Az9\u0000"]') { "Az9\0".split(/(?=[a-c])/) }
check('"x"') { "a".tr("a-c", "x") }
check('"**z"') { "\xC3\xA9z".b.tr("^a-z", "*") }
check('"HCCCC WCCCC"') { "Hello World".tr("a-z", "A-C") }
check('"Az9\u0000"') { "Az9\0".tr("lo", "") }
check('"eÀße本😀"') { "éÀß日本😀".tr("é日", "e") }
check('"20x1_f"') { "-0x1_f".tr("a\\-c", "123") }
check('"Az9\u0000"') { "Az9\0".tr("^", "x") }
check('"aabbcc-/^"') { "aabbcc-\\^".tr("\\", "/") }
check('"Az9\u0000"') { "Az9\0".tr("a-", "12") }
check('"-0x1_*"') { "-0x1_f".tr_s("a-l", "*") }
check('"Az9\u0000"') { "Az9\0".delete("a-c", "^b") }
check('"one\ntwo\r\nend"') { "one\ntwo\r\n\n\nend".squeeze }
check('"Az9\u0000"') { "Az9\0".squeeze("a-b") }
check('9') { "one\ntwo\r\n\n\nend".count("a-z") }
check('14') { "one\ntwo\r\n\n\nend".count("^a") }
check('0') { "a,b,,c,,".count("") }
check('2') { "a\xFFb".index("b") }
check('nil') { "a".index("", 99) }
check('9') { "Hello World".index("l", -3) }
check('6') { "one\ntwo\r\n\n\nend".index(/[本o]/, 2) }
check('! TypeError: no implicit conversion of Integer into String') { "Hello World".index(1) }
check('9') { "Hello World".rindex("l") }
check('3') { "Hello World".rindex("l", 3) }
check('7') { "a,b,,c,,".rindex(/./) }
check('4') { "Az9\0".rindex("", 99) }
check('3') { "aabbcc-\\^".rindex(/b/, -3) }
check('true') { "aabbcc-\\^".include?("b") }
check('true') { "éÀß日本😀".include?("é") }
check('true') { "a,b,,c,,".start_with?("a", /H./) }
check('false') { "Hello World".start_with?(/b/) }
check('true') { "\xC3\xA9z".b.end_with?("d", "") }
check('["Az9\u0000", "", ""]') { "Az9\0".partition(",") }
check('["a", "", ""]') { "a".partition(/l+/) }
check('["", "", "  pad\t\n"]') { "  pad\t\n".rpartition("b") }
check('["", "", ""]') { "".rpartition(/l+/) }
check('"abbcc-\\\\^"') { "aabbcc-\\^".delete_prefix("a") }
check('"Az9\u0000"') { "Az9\0".delete_suffix("ld") }
check('"\xC3"') { "\xC3\xA9z".b.slice(0) }
check('"f"') { "-0x1_f".slice(-1) }
check('"\xFF"') { "a\xFFb".slice(1) }
check('"\xA9z"') { "\xC3\xA9z".b.slice(1, 2) }
check('nil') { "one\ntwo\r\n\n\nend".slice(1, -1) }
check('"\xFFb"') { "a\xFFb".slice(1..) }
check('"Hello Worl"') { "Hello World".slice(..-2) }
check('"bbcc-\\\\"') { "aabbcc-\\^".slice(2...-1) }
check('"z"') { "Az9\0".slice(-3..1) }
check('nil') { "\xC3\xA9z".b.slice(-99..) }
check('"b"') { "a,b,,c,,".slice("b") }
check('"e"') { "Hello World".slice(/(.)(.)/, 2) }
check('"z"') { "Az9\0".slice(/(.)(.)/, -1) }
check('"ll"') { "Hello World".slice(/(?<x>l+)/, "x") }
check('nil') { "".slice(/./, "y") }
check('! TypeError: no implicit conversion from nil to integer') { "Hello World".slice(nil) }
check('! TypeError: no implicit conversion of Symbol into Integer') { "Hello World".slice(:a) }
check('"À"') { "éÀß日本😀".slice(1.9) }
check('"\xFFb"') { "a\xFFb".slice!(1, 2) }
check('"z9"') { "Az9\0".byteslice(1, 2) }
check('"b"') { "a\xFFb".byteslice(-1) }
check('"abb"') { "aabbcc-\\^".byteslice(1..3) }
check('0') { "Az9\0".getbyte(-1) }
check('300') { "éÀß日本😀".setbyte(1, 300) }
check('"aé\xFFb"') { "a\xFFb".insert(1, "é") }
check('"-0x1_xf"') { "-0x1_f".insert(-2, "x") }
check('"ax"') { "a".insert(-1, "x") }
check('"oXYe\ntwo\r\n\n\nend"') { "one\ntwo\r\n\n\nend".tap { _1[1] = "XY" } }
check('"Hlo World"') { "Hello World".tap { _1[1..2] = "" } }
check('"HelLo World"') { "Hello World".tap { _1[/(l)(l)/, 2] = "L" } }
check('"a\xFFL"') { "a\xFFb".tap { _1["b"] = "L" } }
check('"éÀL"') { "éÀß日本😀".tap { _1[2, 9] = "L" } }
check('["0", "x", "1", "_", "f"]') { "-0x1_f".scan(/\w/) }
check('[["a", nil]]') { "a".scan(/(.)(,)?/) }
check('["b"]') { "a,b,,c,,".scan("b") }
check('["", "", "", "", "", "", "", "", ""]') { "a,b,,c,,".scan(//) }
check('"Az9\u0000"') { "Az9\0".sub(/[ab]/, '<\0\\\\>') }
check('"  ap\td\n"') { "  pad\t\n".gsub(/(.)(.)/, '\2\1') }
check('"Az9\u0000"') { "Az9\0".gsub(/(?<x>[a-e])/, '\k<x>\1') }
check('"a,a,,,c,,,,c,,"') { "a,b,,c,,".gsub(/b/, %q(\`\')) }
check('"- - -p-a-d-\t-\n-"') { "  pad\t\n".gsub("", "-") }
check('"-"') { "".gsub(/b*/, "-") }
check('"a\xFFé"') { "a\xFFb".gsub("b", "é") }
check('"1"') { "a".gsub(/[a-c]/, "a" => 1) }
check('"-0011f"') { "-0x1_f".gsub(/(\w)\w/) { $1 * 2 } }
check('"A9\u0000"') { "Az9\0".gsub!(/z/, "") }
check('"b\xFFb"') { "a\xFFb".sub!("a", "b") }
check('! ArgumentError: wrong number of arguments (given 1, expected 2)') { "Az9\0".sub(/a/) }
check('["a"]') { "a".gsub(/./).to_a }
check('! TypeError: no implicit conversion of Integer into String') { "Az9\0".gsub(/a/, 1) }
check('"#éÀß日本😀"') { "éÀß日本😀".gsub(/^/, "#") }
check('"Az9\u0000"') { "Az9\0".gsub(/a/, '\k<n>') }
check('#<MatchData "ll" 1:"ll" 2:nil>') { "Hello World".match("(l+)(x)?") }
check('#<MatchData "l">') { "Hello World".match(/./, 2) }
check('#<MatchData "">') { "a".match(/$/, 99) }
check('true') { "  pad\t\n".match?(/a/, 1) }
check('4') { "éÀß日本😀".=~(/[本b]/) }
check('! TypeError: type mismatch: String given') { "one\ntwo\r\n\n\nend".=~("a") }
check('0') { "éÀß日本😀".=~(/é/) }
check('0') { "a".casecmp("A") }
check('true') { "éÀß日本😀".casecmp?("ÉàSS日本😀") }
check('nil') { "a,b,,c,,".casecmp(1) }
check('0') { "a".<=>("a") }
check('nil') { "a,b,,c,,".<=>(1) }
check('true') { "a".eql?("a") }
check('"\u00E9\u00C0\u00DF\u65E5\u672C\u{1F600}"') { "éÀß日本😀".encode("UTF-16LE") }
check('[0, 32, 0, 32, 0, 112, 0, 97, 0, 100, 0, 9, 0, 10]') { "  pad\t\n".encode("UTF-16BE").bytes }
check('"Az9\x00"') { "Az9\0".encode("ISO-8859-1") }
check('"Az9\x00"') { "Az9\0".encode("US-ASCII", undef: :replace, invalid: :replace) }
check('"z"') { "\xC3\xA9z".b.encode("UTF-8", "binary", undef: :replace, replace: "") }
check('"Az9\u0000"') { "Az9\0".encode("UTF-8", invalid: :replace) }
check('"Ã©Ã€ÃŸæ—¥æœ¬ðŸ˜€"') { "éÀß日本😀".encode("UTF-8", "cp1252") }
check('"one\ntwo\n\n\nend"') { "one\ntwo\r\n\n\nend".encode(universal_newline: true) }
check('"\"a\""') { "a".encode(xml: :attr) }
check('"Az9\u0000"') { "Az9\0".encode("UTF-8") }
check('1') { "a".force_encoding("ascii").size }
check('"aÿb"') { "a\xFFb".force_encoding("ISO-8859-1").encode("UTF-8") }
check('! ArgumentError: invalid range "z-a" in string transliteration') { "a,b,,c,,".tr("z-a", "x") }
check('[195, 169, 122]') { "\xC3\xA9z".b.unpack("C*") }
check('[72, 101, "l"]') { "Hello World".unpack("c2 x a") }
check('["2020706164090a"]') { "  pad\t\n".unpack("H*") }
check('["16"]') { "a".unpack("h3") }
check('["0110000100", "010001100011010000110100110001100011010000110100"]') { "a,b,,c,,".unpack("B10 b*") }
check('[233, 122]') { "\xC3\xA9z".b.unpack("U*") }
check('[50089, 3279995807, 38886]') { "éÀß日本😀".unpack("nNv") }
check('[28526, 2004093541, 7236832745023475055]') { "one\ntwo\r\n\n\nend".unpack("s>l<q") }
check('["a"]') { "a".unpack("A*") }
check('["aabbcc-\\\\^", ""]') { "aabbcc-\\^".unpack("Z*Z*") }
check('["a,b", ",", "a"]') { "a,b,,c,,".unpack("a3 X2 a @0 a") }
check('["\xD3\x1D_"]') { "-0x1_f".unpack("m") }
check('[""]') { "".unpack("m0") }
check('[""]') { "".unpack("M") }
check('[97, 44, 98, 44, 44, 99, 44, 44]') { "a,b,,c,,".unpack("w*") }
check('[3.6116134527475197e-09, nil]') { "-0x1_f".unpack("eG") }
check('"A"') { ["Az9\0"].pack("a") }
check('"\xC3\xA9\xC3\x80\xC3"') { ["éÀß日本😀"].pack("A5") }
check('"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\x00"') { ["x"*70].pack("Z*") }
check('"\xD0\x11\xFF"') { ["-0x1_f"].pack("H*") }
check('"\x11\x11\x01"') { ["x"*70].pack("h5") }
check('"\x00\x00\x00\x00\x00\x00\x00\x00\x00"') { ["x"*70].pack("B*") }
check('"\x19\x00\x00\x00"') { ["-0x1_f"].pack("b12") }
check('""') { [""].pack("m") }
check('"b25lCnR3bw0KCgplbmQ="') { ["one\ntwo\r\n\n\nend"].pack("m0") }
check('"YWFiYmNjLVxe\n"') { ["aabbcc-\\^"].pack("m10") }
check('"-2=\n"') { [-2, 300].pack("M") }
check('"!80``\n"') { ["a"].pack("u") }
check('"\xFE,"') { [-2, 300].pack("C*") }
check('"\xFF\xFE\x00\x00\x01,"') { [-2, 300].pack("nN") }
check('"\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFE"') { [-2, 300].pack("q>") }
check('"\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF"') { [-2, 300].pack("l!") }
check('"\x81\x80\x80\x80\x80\x80\x80\x80\x80\x80\x03"') { [2**70+3].pack("w") }
check('"\xC0\x00\x00\x00\x00\x00"') { [-2, 300].pack("gx2") }
check('"\x00\x00\x00\x00\x00\x00\xF0?"') { [1].pack("E") }
check('["08"]') { "08".upto("e").to_a }
check('["08", "09", "10", "11"]') { "08".upto("11").to_a }
check('[""]') { "".upto("A").to_a }
check('["9", "10", "11"]') { "9".upto("12", true).to_a }
check('["az", "ba", "bb", "bc"]') { "az".upto("bc").to_a }
check('"$1$abcdefgh$4CWoZdlHjKKzEgkuXxVJv1"') { 'éééééééééééééééééééé'.crypt('$1$abcdefghij') }
check('"$5$salt$HrcUzzoef72uxM/YhTU5BAi419Fblqlq//zyM.rIOG0"') { ''.crypt('$5$salt') }
check('"$5$rounds=1000$salt$oacEarljCLl1hnwSHaKByNaFLSC8faCZtGSPISXgwZ."') { ''.crypt('$5$rounds=1000$salt$x') }
check('"*0"') { ''.crypt('$6$rounds=10$a') }
check('"$2a$04$abcdefghijklmnopqrstuubyCG3zY1GIXMyxfivm.ClDiInHzxjiq"') { ''.crypt('$2a$04$abcdefghijklmnopqrstuv') }
check('"$2y$05$abcdefghijklmnopqrstuu0oImNDIy4flhldV9YqunRgBAePKmw7m"') { ''.crypt('$2y$05$abcdefghijklmnopqrstuu') }
check('"*0"') { 'password'.crypt('$2x$04$short') }
check('"*0"') { 'password'.crypt('$6$a:b') }
check('! ArgumentError: salt too short (need >=2 bytes)') { 'éééééééééééééééééééé'.crypt('a') }
check('":\"=\""') { "=".to_sym.inspect }
check(':[]=') { "[]=".to_sym.upcase }
check(':$2') { "$1".to_sym.succ }
check('0') { "".to_sym.size }
check('"9"') { "9a".to_sym.slice(0) }
check('1') { "é".to_sym.<=>(:b) }
check('#<Encoding:UTF-8>') { "é".to_sym.to_s.encoding }
check('2') { "@@a".to_sym.=~(/a/) }

puts "#{$checks} checks"
