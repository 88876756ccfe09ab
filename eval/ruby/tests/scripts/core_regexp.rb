# Checks of Regexp and MatchData. Each gives what Ruby 3.1 shows, and then the code.

require_relative "../prelude"

check('"(?<y>\\\\d+)-(?<m>\\\\d+)?"') { (/(?<y>\d+)-(?<m>\d+)?/).source }
check('"(?-mix:\\\\h+)"') { (/\h+/).to_s }
check('"/(?<n>a)(b)/"') { (/(?<n>a)(b)/).inspect }
check('7') { (/a.b/mix).options }
check('["p"]') { (/(?<p>\((?:[^()]|\g<p>)*\))/).names }
check('{"y"=>[1], "m"=>[2]}') { (/(?<y>\d+)-(?<m>\d+)?/).named_captures }
check('#<Encoding:ASCII-8BIT>') { (/\xC3/n).encoding }
check('#<MatchData "a">') { (/a/).match("$+<]/(a(b))\r\n") }
check('#<MatchData "a">') { (/(?i)A/).match("aab") }
check('#<MatchData "aab">') { (/a.b/mix).match("aab") }
check('#<MatchData "2020-11" y:"2020" m:"11">') { (/(?<y>\d+)-(?<m>\d+)?/).match("2020-11 x_y.z") }
check('#<MatchData "a" 1:"a" 2:nil>') { (/(a)|(b)/).match("a\nb\n") }
check('#<MatchData "ét">') { (/\bé\w*/).match("été ÉTÉ ß") }
check('#<MatchData "c">') { (/[\w.-]+/).match("c y\u212a") }
check('#<MatchData "c">') { (/[^\W\d]+/).match("c y\u212a") }
check('#<MatchData "\nb">') { (/\s+\S/).match("a\nb\n") }
check('#<MatchData "c">') { (/[[:alpha:]]+/).match("c y\u212a") }
check('#<MatchData "$+<]/(">') { (/[[:punct:]]+/).match("$+<]/(a(b))\r\n") }
check('#<MatchData "aab">') { (/[[:^space:]]+/).match("aab") }
check('#<MatchData "ab">') { (/(?a)[[:alpha:]]+\b/).match(:ab) }
check('#<MatchData "c">') { (/(?u)\w+/).match("c y\u212a") }
check('#<MatchData "ét">') { (/\u{e9 74}/).match("été ÉTÉ ß") }
check('#<MatchData "ab">') { (/\h+/).match(:ab) }
check('#<MatchData "ÉTÉ">') { (/\p{Upper}+/).match("été ÉTÉ ß") }
check('#<MatchData "b">') { (/^b$/).match("a\nb\n") }
check('#<MatchData "b">') { (/b\Z/).match(:ab) }
check('#<MatchData "aa">') { (/a{,2}/).match("aab") }
check('#<MatchData "b">') { (/(?<=a)b/).match(:ab) }
check('#<MatchData "2">') { (/(?<!\d)\d/).match("2020-11 x_y.z") }
check('#<MatchData "11" 1:"1">') { (/(.)\1/).match("2020-11 x_y.z") }
check('#<MatchData "b">') { (/a\Kb/).match("aab") }
check('#<MatchData "\r\n">') { (/\R/).match("$+<]/(a(b))\r\n") }
check('#<MatchData "a">') { (/(?:a)|(?:b)/).match("a\nb\n") }
check('#<MatchData "a">') { (/(?mi-x:a)/).match("aab") }
check('nil') { (%r{a/b}).match("c y\u212a") }
check('#<MatchData "a\nb">') { (Regexp.new("a\nb")).match("a\nb\n") }
check('#<MatchData "é">') { (/É/i).match("été ÉTÉ ß") }
check('#<MatchData "c">') { (/\w/i).match("c y\u212a") }
check('#<MatchData "a">') { (/a # [c/x).match(:ab) }
check('#<MatchData "x">') { (/[a-z&&[^b]]+/).match("2020-11 x_y.z") }
check('#<MatchData "aab">') { (/(?>a+)b/).match("aab") }
check('#<MatchData "aa">') { (/a++/).match("aab") }
check('#<MatchData "(a(b))" p:"(a(b))">') { (/(?<p>\((?:[^()]|\g<p>)*\))/).match("$+<]/(a(b))\r\n") }
check('#<MatchData "c yK">') { (/(?~b)/).match("c y\u212a") }
check('#<MatchData "c yK">') { (/\A(?~ab)\z/).match("c y\u212a") }
check('#<MatchData "c" 1:nil>') { (/(a)?(?(1)b|c)/).match("c y\u212a") }
check('#<MatchData "]">') { (/[\b\]]/).match("$+<]/(a(b))\r\n") }
check('#<MatchData "/">') { (/\//).match("$+<]/(a(b))\r\n") }
check('#<MatchData "a" n:"a" n:nil>') { (/(?<n>a)|(?<n>b)/).match("aab") }
check('#<MatchData "ab" n:"a">') { (/(?<n>a)(b)/).match("aab") }
check('#<MatchData "\xC3">') { (/\xC3/n).match("\xC3".b) }
check('#<MatchData "aa">') { (/a{2}+/).match("aab") }
check('#<MatchData "y">') { (/\y/).match("c y\u212a") }
check('#<MatchData "]">') { (Regexp.new("[]a]")).match("$+<]/(a(b))\r\n") }
check('#<MatchData "ß">') { (/ss/i).match("été ÉTÉ ß") }
check('nil') { (/(?<=\w|ab)c/).match(nil) }
check('! RegexpError: end pattern with unmatched parenthesis: /(/') { Regexp.new("(") }
check('! RegexpError: premature end of char-class: /[/') { Regexp.new("[") }
check('! RegexpError: target of repeat operator is not specified: /*/') { Regexp.new("*") }
check('! RegexpError: upper is smaller than lower in repeat range: /a{2,1}/') { Regexp.new("a{2,1}") }
check('! RegexpError: too short escape sequence: /\/') { Regexp.new("\\") }
check('! RegexpError: invalid group name <1>: /(?<1>a)/') { Regexp.new("(?<1>a)") }
check('! RegexpError: empty range in char class: /[b-a]/') { Regexp.new("[b-a]") }
check('! RegexpError: invalid backref number/name: /\1/') { Regexp.new("\\1") }
check('! RegexpError: unmatched range specifier in char-class: /[\w-.]/') { Regexp.new("[\\w-.]") }
check('! RegexpError: char-class value at end of range: /[a-\d]/') { Regexp.new("[a-\\d]") }
check('! RegexpError: invalid character property name {foo}: /\p{foo}/') { Regexp.new("\\p{foo}") }
check('! RegexpError: invalid pattern in look-behind: /(?<=a+)/') { Regexp.new("(?<=a+)") }
check('! RegexpError: invalid hex escape: /\xZ/') { Regexp.new("\\xZ") }
check('! RegexpError: invalid Unicode escape: /\u12/') { Regexp.new("\\u12") }
check('! RegexpError: undefined group option: /(?z)/') { Regexp.new("(?z)") }
check('! RegexpError: unmatched close parenthesis: /)/') { Regexp.new(")") }
check('/a/i') { Regexp.new("a", true) }
check('/a/mx') { Regexp.new("a", 6) }
check('/a/i') { Regexp.new(/a/i) }
check('! TypeError: no implicit conversion of nil into String') { Regexp.new(nil) }
check('! RegexpError: empty char-class: /[]/') { Regexp.new("[]") }
check('! RegexpError: invalid multibyte escape: /\xFF/') { Regexp.new("\\xFF") }
check('/a**/') { Regexp.new("a**") }
check('/^*/') { Regexp.new("^*") }
check('/a$?/') { Regexp.new("a$?") }
check('/(?:^|,)?a/') { Regexp.new("(?:^|,)?a") }
check('/(?:a|$)+/') { Regexp.new("(?:a|$)+") }
check('/\b+/') { Regexp.new("\\b+") }
check('! RegexpError: char-class value at end of range: /[_-\w]/') { Regexp.new("[_-\\w]") }
check('/[a-z-\w]/') { Regexp.new("[a-z-\\w]") }
check('/[0-9-\s]/') { Regexp.new("[0-9-\\s]") }
check('/(?<=a{2})/') { Regexp.new("(?<=a{2})") }
check('/(?<![*+?])a+/') { Regexp.new("(?<![*+?])a+") }
check('/(?<=(?:a))b*/') { Regexp.new("(?<=(?:a))b*") }
check('/(?<=\p{L})/') { Regexp.new("(?<=\\p{L})") }
check('/\xC3\xA9/') { Regexp.new("\\xC3\\xA9") }
check('/(?:[^a]b)*/') { Regexp.new("(?:[^a]b)*") }
check('/[^-\w]/') { Regexp.new("[^-\\w]") }
check('! RegexpError: char-class value at end of range: /[--\w]/') { Regexp.new("[--\\w]") }
check('/(?=a)*/') { Regexp.new("(?=a)*") }
check('! RegexpError: numbered backref/call is not allowed. (use name): /(?<a>.)\1/') { Regexp.new("(?<a>.)\\1") }
check('/{/') { Regexp.new("{") }
check('/a{1/') { Regexp.new("a{1") }
check('! RegexpError: undefined group option: /(?P<a>x)/') { Regexp.new("(?P<a>x)") }
check('! RegexpError: undefined group option: /(?s)a/') { Regexp.new("(?s)a") }
check('! RegexpError: undefined name <a> reference: /\k<a>/') { Regexp.new("\\k<a>") }
check('! RegexpError: invalid POSIX bracket type: /[[:foo:]]/') { Regexp.new("[[:foo:]]") }
check('! RegexpError: target of repeat operator is not specified: /(*a)/') { Regexp.new("(*a)") }
check('/(?i-:a)/') { Regexp.new("(?i-:a)") }
check('! RegexpError: undefined group option: /(?)/') { Regexp.new("(?)") }
check('/(?-)a/') { Regexp.new("(?-)a") }
check('/\Qa/') { Regexp.new("\\Qa") }
check('! RegexpError: too big number for repeat range: /a{100001}/') { Regexp.new("a{100001}") }
check('/(?<a-b>x)/') { Regexp.new("(?<a-b>x)") }
check('! RegexpError: invalid backref number/name: /\8/') { Regexp.new("\\8") }
check('/\pL/') { Regexp.new("\\pL") }
check('"t"') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").[](-1) }
check('["é", nil]') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").[](1, 2) }
check('["é", nil, "t"]') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").[](1..) }
check('"t"') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").[](:c) }
check('! IndexError: undefined group name reference: q') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").[]("q") }
check('nil') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").[](9) }
check('["ét", "é", nil, "t"]') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").to_a }
check('["é", nil, "t"]') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").captures }
check('{"a"=>"é", "b"=>nil, "c"=>"t"}') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").named_captures }
check('["a", "b", "c"]') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").names }
check('"z"') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").pre_match }
check('"é"') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").post_match }
check('[2, 3]') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").offset(3) }
check('[nil, nil]') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").offset(:b) }
check('1') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").begin(0) }
check('2') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").end("a") }
check('! IndexError: index 4 out of matches') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").begin(4) }
check('["ét", "t", "t"]') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").values_at(0, :c, -1) }
check('4') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").size }
check('"ét"') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").to_s }
check('true') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").string.frozen? }
check('/(?<a>é)(?<b>x)?(?<c>.)/') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").regexp }
check('"é"') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").match(1) }
check('nil') { /(?<a>é)(?<b>x)?(?<c>.)/.match("zété").match_length(:b) }
check('/(?!)/') { Regexp.union }
check('/a\.b/') { Regexp.union("a.b") }
check('! TypeError: no implicit conversion of Symbol into String') { Regexp.union(/a/i, "b c", :d) }
check('/a\-|b/') { Regexp.union(%w[a- b]) }
check('/a/') { Regexp.union([/a/]) }
check('! TypeError: no implicit conversion of Integer into String') { Regexp.union(1) }
check('"a\\\\ b\\\\n\\\\[x\\\\]\\\\-\\\\#/:é"') { Regexp.escape("a b\n[x]-#/:é") }
check('true') { /a/ === :a }
check('false') { /a/ === 1 }
check('false') { /a/ == /a/i }
check('1') { {/a/ => 1}[/a/] }
check('[#<MatchData "b" 1:"b">, "b", nil, "", "b"]') { ("ab" =~ /(b)/; [$~, $1, $2, $', Regexp.last_match(1)]) }
check('"b"') { ("ab".scan(/./); $&) }
check('/(?i-mx:a)b/') { /#{/a/i}b/ }
check('"bb"') { "ab".match(/b/) { _1[0] * 2 } }
check('"a"') { /a/.dup.source }
check('#<Encoding:ASCII-8BIT>') { Encoding.find("binary") }
check('["UTF-8", "CP65001", "locale", "external", "filesystem"]') { Encoding::UTF_8.names }
check('#<Encoding:UTF-8>') { Encoding.default_external }
check('#<Encoding:ASCII-8BIT>') { String.new.encoding }
check('"\xC3\xA9"') { String.new("é", encoding: "binary") }
check('true') { "a".encoding == Encoding::UTF_8 }
check('! Encoding::CompatibilityError: incompatible character encodings: ASCII-8BIT and UTF-8') { "#{"\xFF".b}é" }
check('#<Encoding:UTF-8>') { "#{1}".encoding }

puts "#{$checks} checks"
