# Checks of Time, Date and DateTime. Each gives what Ruby 3.1 shows, and then the code.
require "time"

require_relative "../prelude"

check('"1999-03-04 00:00:00 +0000"') { Time.local(1999, 2, 31, 24).to_s }
check('"12345-12-31 00:00:00 UTC"') { Time.utc(12345, "dec", "31").inspect }
check('[0, 0, 0, 31, 12, 12345, 1, 365, false, "UTC"]') { Time.utc(12345, "dec", "31").to_a }
check('920505600') { Time.local(1999, 2, 31, 24).to_i }
check('1709211909.0') { Time.utc(2024, 2, 29, 13, 5, 9).to_f }
check('(920505600/1)') { Time.local(1999, 2, 31, 24).to_r }
check('250000') { Time.at(-1, 250, :millisecond, in: "-03:00").usec }
check('(1/4)') { Time.at(-1, 250, :millisecond, in: "-03:00").subsec }
check('true') { Time.utc(12345, "dec", "31").utc? }
check('19800') { Time.new(2020, 1, 2, 3, 4, 5, "+05:30").utc_offset }
check('1969-12-31 23:59:59.25 UTC') { Time.at(-1, 250, :millisecond, in: "-03:00").getutc }
check('2024-02-29 13:05:09 +0000') { Time.utc(2024, 2, 29, 13, 5, 9).getlocal }
check('1970-01-01 09:00:00 +0900') { Time.at(0).localtime("+09:00") }
check('2020-01-03 03:04:05.25 +0530') { Time.new(2020, 1, 2, 3, 4, 5, "+05:30").+(86400.25) }
check('1969-12-31 23:59:59 +0000') { Time.at(0).-(1) }
check('327434831995.0') { Time.utc(12345, "dec", "31").-(Time.at(5)) }
check('! TypeError: time + time?') { Time.at(-1, 250, :millisecond, in: "-03:00").+(Time.at(5)) }
check('! TypeError: can\'t convert String into an exact number') { Time.at(-1, 250, :millisecond, in: "-03:00").+("1") }
check('-1') { Time.at(0).<=>(Time.at(1)) }
check('nil') { Time.at(-1, 250, :millisecond, in: "-03:00").<=>(1) }
check('true') { Time.at(0).==(Time.at(0)) }
check('2020-01-02 03:04:05 +0530') { Time.new(2020, 1, 2, 3, 4, 5, "+05:30").round }
check('1970-01-01 00:00:00 +0000') { Time.at(0).ceil }
check('2024-02-29 13:05:09 UTC') { Time.utc(2024, 2, 29, 13, 5, 9).floor(1) }
check('"2024-02-29T13:05:09Z"') { Time.utc(2024, 2, 29, 13, 5, 9).iso8601 }
check('"2020-01-02T03:04:05.000+05:30"') { Time.new(2020, 1, 2, 3, 4, 5, "+05:30").iso8601(3) }
check('"Thu, 02 Jan 2020 03:04:05 +0530"') { Time.new(2020, 1, 2, 3, 4, 5, "+05:30").rfc2822 }
check('"Thu, 29 Feb 2024 13:05:09 GMT"') { Time.utc(2024, 2, 29, 13, 5, 9).httpdate }
check('"Thu Jan  1 00:00:00 1970"') { Time.at(0).ctime }
check('#<Date: 2021-12-31 ((2459580j,0s,0n),+0s,2299161j)>') { Date.new(2021, -1, -1).to_date }
check('12345-12-31 00:00:00 UTC') { Time.utc(12345, "dec", "31").dup.utc }
check('false') { Time.at(-1, 250, :millisecond, in: "-03:00").thursday? }
check('#<DateTime: 1970-01-01T00:00:00+00:00 ((2440588j,0s,0n),+0s,2299161j)>') { Time.at(0).to_datetime }
check('"1970-01-01 00:00:01 UTC"') { Time.at(1.5).utc.to_s }
check('"1970-01-01 00:00:01.5 UTC"') { Time.at(1.5).utc.inspect }
check('[1, 0, 0, 1, 1, 1970, 4, 1, false, "UTC"]') { Time.at(1.5).utc.to_a }
check('1') { Time.at(1.5).utc.to_i }
check('1.5') { Time.at(1.5).utc.to_f }
check('(3/2)') { Time.at(1.5).utc.to_r }
check('500000') { Time.at(1.5).utc.usec }
check('(1/2)') { Time.at(1.5).utc.subsec }
check('true') { Time.at(1.5).utc.utc? }
check('0') { Time.at(1.5).utc.utc_offset }
check('1970-01-01 00:00:01.5 UTC') { Time.at(1.5).utc.getutc }
check('1970-01-01 00:00:01.5 +0000') { Time.at(1.5).utc.getlocal }
check('1970-01-01 09:00:01.5 +0900') { Time.at(1.5).utc.localtime("+09:00") }
check('1970-01-02 00:00:01.75 UTC') { Time.at(1.5).utc.+(86400.25) }
check('1970-01-01 00:00:00.5 UTC') { Time.at(1.5).utc.-(1) }
check('-3.5') { Time.at(1.5).utc.-(Time.at(5)) }
check('! TypeError: time + time?') { Time.at(1.5).utc.+(Time.at(5)) }
check('! TypeError: can\'t convert String into an exact number') { Time.at(1.5).utc.+("1") }
check('1') { Time.at(1.5).utc.<=>(Time.at(1)) }
check('nil') { Time.at(1.5).utc.<=>(1) }
check('false') { Time.at(1.5).utc.==(Time.at(0)) }
check('1970-01-01 00:00:02 UTC') { Time.at(1.5).utc.round }
check('1970-01-01 00:00:02 UTC') { Time.at(1.5).utc.ceil }
check('1970-01-01 00:00:01.5 UTC') { Time.at(1.5).utc.floor(1) }
check('"1970-01-01T00:00:01Z"') { Time.at(1.5).utc.iso8601 }
check('"1970-01-01T00:00:01.500Z"') { Time.at(1.5).utc.iso8601(3) }
check('"Thu, 01 Jan 1970 00:00:01 -0000"') { Time.at(1.5).utc.rfc2822 }
check('"Thu, 01 Jan 1970 00:00:01 GMT"') { Time.at(1.5).utc.httpdate }
check('"Thu Jan  1 00:00:01 1970"') { Time.at(1.5).utc.ctime }
check('#<Date: 1970-01-01 ((2440588j,0s,0n),+0s,2299161j)>') { Time.at(1.5).utc.to_date }
check('1970-01-01 00:00:01.5 UTC') { Time.at(1.5).utc.dup.utc }
check('true') { Time.at(1.5).utc.thursday? }
check('! ArgumentError: mon out of range') { Time.utc(2020, 13) }
check('! ArgumentError: hour out of range') { Time.utc(2020, 1, 1, 25) }
check('! ArgumentError: min out of range') { Time.utc(2020, 1, 1, 1, 60) }
check('2020-01-01 00:00:01.5 UTC') { Time.utc(2020, 1, 1, 0, 0, 1.5) }
check('2020-01-01 00:01:00.000007 UTC') { Time.utc(2020, 1, 1, 0, 0, 60, 7) }
check('! TypeError: can\'t convert String into an exact number') { Time.at("1") }
check('2020-01-01 00:00:00 +0000') { Time.new(2020) }
check('2020-01-01 00:00:00 +0100') { Time.new(2020, 1, 1, 0, 0, 0, 3600) }
check('2020-01-01 00:00:00 UTC') { Time.new(2020, in: "Z") }
check('1970-01-01 00:01:39 UTC') { Time.utc(*Time.at(99).to_a) }
check('2000-01-01 00:00:00 UTC') { Time.at(Time.utc(2000)) }
check('[[:mday, 3], [:mon, 2], [:year, 2001]]') { Date._parse('2001-02-03').sort }
check('#<Date: 2001-02-03 ((2451944j,0s,0n),+0s,2299161j)>') { Date.parse('2001-02-03T04:05:06Z') }
check('#<Date: 2001-02-03 ((2451944j,0s,0n),+0s,2299161j)>') { Date.parse('2001-02-03 04:05:06.789 +0900') }
check('#<Date: 2001-02-03 ((2451944j,0s,0n),+0s,2299161j)>') { Date.parse('2001-02-03T04:05:06-03:30') }
check('#<Date: 2001-02-03 ((2451944j,0s,0n),+0s,2299161j)>') { Date.parse('Sat, 3 Feb 2001 04:05:06 EST') }
check('#<Date: 2001-02-03 ((2451944j,0s,0n),+0s,2299161j)>') { Date.parse('Sat Feb  3 04:05:06 UTC 2001') }
check('2001-02-03 04:05:06 UTC') { Time.httpdate('Sat, 03 Feb 2001 04:05:06 GMT') }
check('2001-02-03 16:00:00 +0000') { Time.parse('3rd February 2001 4pm') }
check('#<Date: 2001-02-03 ((2451944j,0s,0n),+0s,2299161j)>') { Date.parse('February 3, 2001 12:30 AM CET') }
check('#<Date: 2001-02-01 ((2451942j,0s,0n),+0s,2299161j)>') { Date.parse('Feb 2001') }
check('[[:mday, 3], [:mon, 2], [:year, 2001]]') { Date._parse('20010203').sort }
check('2001-02-03 04:05:06 UTC') { Time.parse('20010203T040506Z') }
check('2001-02-03 04:05:06 +0000') { Time.parse('20010203040506') }
check('#<DateTime: 2001-02-03T00:00:00+00:00 ((2451944j,0s,0n),+0s,2299161j)>') { DateTime.parse('010203') }
check('#<DateTime: 2001-02-03T00:00:00+00:00 ((2451944j,0s,0n),+0s,2299161j)>') { DateTime.parse('2001/2/3') }
check('[[:mday, 3], [:mon, 2], [:year, 2001]]') { Date._parse('3/2/2001').sort }
check('#<DateTime: 2001-02-03T00:00:00+00:00 ((2451944j,0s,0n),+0s,2299161j)>') { DateTime.parse('03.02.2001') }
check('#<DateTime: 2001-02-03T00:00:00+00:00 ((2451944j,0s,0n),+0s,2299161j)>') { DateTime.parse('3-Feb-01') }
check('#<DateTime: 2001-02-03T00:00:00+00:00 ((2451944j,0s,0n),+0s,2299161j)>') { DateTime.parse('2001-W05-6') }
check('[[:yday, 34], [:year, 2001]]') { Date._parse('2001-034').sort }
check('#<Date: 2001-02-01 ((2451942j,0s,0n),+0s,2299161j)>') { Date.parse('2001/02') }
check('[[:mday, 30], [:mon, 2], [:year, 2001]]') { Date._parse('2001-02-30').sort }
check('[[:mday, 1], [:mon, 13], [:year, 2001]]') { Date._parse('2001-13-01').sort }
check('#<DateTime: 1999-01-02T00:00:00+00:00 ((2451181j,0s,0n),+0s,2299161j)>') { DateTime.parse('99-1-2') }
check('#<DateTime: 2020-12-31T00:00:00+00:00 ((2459215j,0s,0n),+0s,2299161j)>') { DateTime.parse('31-12-2020') }
check('[]') { Date._parse('nonsense').sort }
check('2020-06-05 10:00:00 +0000') { Time.parse('Jun 5 2020 10:00:00 GMT+2') }
check('#<Date: 2020-06-05 ((2459006j,0s,0n),+0s,2299161j)>') { Date.parse('2020-06-05 10h 5m') }
check('2020-06-06 00:00:00 +0000') { Time.parse('2020-06-05 23:59:60') }
check('#<Date: 2020-06-05 ((2459006j,0s,0n),+0s,2299161j)>') { Date.parse('2020-06-05 25:00') }
check('#<Date: 2020-06-05 ((2459006j,0s,0n),+0s,2299161j)>') { Date.parse('2020-06-05 10:00 Eastern Daylight Time') }
check('[[:hour, 10], [:min, 0]]') { Date._parse('10:00').sort }
check('[[:wday, 1]]') { Date._parse('Mon').sort }
check('[[:mday, 5]]') { Date._parse('5th').sort }
check('[[:mday, 5], [:mon, 5]]') { Date._parse('May 5').sort }
check('[[:mday, 1], [:mon, 20], [:offset, -7200], [:zone, "-02"]]') { Date._parse('2001-02').sort }
check('[[:yday, 123]]') { Date._parse('123').sort }
check('[[:mday, 34], [:mon, 12]]') { Date._parse('1234').sort }
check('[[:mday, 1], [:mon, 1], [:year, -43]]') { Date._parse('1 Jan 44 BC').sort }
check('[[:mday, 3], [:mon, 2], [:year, 2001]]') { Date._parse('1.2.3').sort }
check('[[:hour, 78], [:mday, 56], [:mon, 34], [:year, 1612]]') { Date._parse('1612345678').sort }
check('[]') { Date._parse('now').sort }
check('[[:mday, 3], [:mon, 2], [:year, 2001]]') { Date._parse('H13.02.03').sort }
check('[[:hour, 12], [:mday, 5], [:min, 0], [:sec, 0], [:sec_fraction, (1/2)]]') { Date._parse('12:00:00.5 5').sort }
check('2001-02-03 00:00:00 +0000') { Time.strptime("2001-02-03", "%F") }
check('#<Date: 2001-02-03 ((2451944j,0s,0n),+0s,2299161j)>') { Date.strptime("2001-02-03x", "%F") }
check('[[:mday, 3], [:mon, 2], [:year, 2001]]') { DateTime._strptime("01 2 3", "%y %m %d")&.sort }
check('#<Date: 2001-02-03 ((2451944j,0s,0n),+0s,2299161j)>') { Date.strptime("20010203", "%Y%m%d") }
check('2001-02-03 16:05:00 +0100') { Time.strptime("3 feb 2001 04:05 PM +01", "%e %b %Y %I:%M %p %z") }
check('#<Date: 2001-02-03 ((2451944j,0s,0n),+0s,2299161j)>') { Date.strptime("981173106", "%s") }
check('2001-02-03 05:05:06 +0100') { Time.strptime("981173106 +0100", "%s %z") }
check('#<Date: 2001-02-03 ((2451944j,0s,0n),+0s,2299161j)>') { Date.strptime("981173106123", "%Q") }
check('2001-02-03 00:00:00 +0000') { Time.strptime("2001 034", "%Y %j") }
check('[[:cwday, 6], [:cweek, 5], [:cwyear, 2001]]') { DateTime._strptime("2001 05 6", "%G %V %u")&.sort }
check('[[:wday, 6], [:wnum0, 4], [:year, 2001]]') { DateTime._strptime("2001 04 6", "%Y %U %w")&.sort }
check('2001-02-04 00:00:00 +0000') { Time.strptime("2001 05 0", "%Y %W %w") }
check('2001-02-03 04:05:06.25 UTC') { Time.strptime("2001-02-03T04:05:06.25 UTC", "%FT%T.%N %Z") }
check('2001-03-03 00:00:00 +0000') { Time.strptime("2001-02-31", "%F") }
check('[[:year, 2001]]') { DateTime._strptime("2001", "%Y")&.sort }
check('nil') { DateTime._strptime("x", "%Y")&.sort }
check('#<DateTime: 1999-01-01T00:00:00+00:00 ((2451180j,0s,0n),+0s,2299161j)>') { DateTime.strptime("19 99", "%C %y") }
check('2001-02-03 04:05:06 +0000') { Time.strptime("Sat Feb  3 04:05:06 2001", "%c") }
check('nil') { DateTime._strptime("2001-2-3", "%Y-%-m-%-d")&.sort }
check('2451545') { Date.jd(2451545).jd }
check('51603') { Date.ordinal(2000, 60).mjd }
check('(4920681/2)') { Date.new(2024, 1, 31).ajd }
check('152385') { Date.jd(2451545).ld }
check('5') { Date.new(2024, 1, 31).cweek }
check('1999') { Date.jd(2451545).cwyear }
check('7') { Date.commercial(2020, 53, 7).cwday }
check('365') { Date.new(2021, -1, -1).yday }
check('false') { Date.new(2021, -1, -1).leap? }
check('(166213/172800)') { DateTime.new(2020, 2, 29, 23, 5, 6.5, "+09:00").day_fraction }
check('#<Date: 2022-02-09 ((2459620j,0s,0n),+0s,2299161j)>') { Date.new(2021, -1, -1).+(40) }
check('! TypeError: expected numeric') { Date.commercial(2020, 53, 7).+("a") }
check('(0/1)') { Date.jd(2451545).-(Date.new(2000, 1, 1)) }
check('#<Date: 2000-03-29 ((2451633j,0s,0n),+0s,2299161j)>') { Date.ordinal(2000, 60).>>(1) }
check('#<Date: 2019-11-03 ((2458791j,0s,0n),+0s,2299161j)>') { Date.commercial(2020, 53, 7).<<(14) }
check('#<Date: 2025-01-31 ((2460707j,0s,0n),+0s,2299161j)>') { Date.new(2024, 1, 31).next_year }
check('#<Date: 2020-12-31 ((2459215j,0s,0n),+0s,2299161j)>') { Date.commercial(2020, 53, 7).prev_day(3) }
check('#<Date: 2000-01-02 ((2451546j,0s,0n),+0s,2299161j)>') { Date.jd(2451545).succ }
check('1') { Date.new(2024, 1, 31).<=>(Date.new(2021, 12, 31)) }
check('true') { DateTime.new(2020, 2, 29, 23, 5, 6.5, "+09:00").===(Date.new(2020, 2, 29)) }
check('"2000-02-29"') { Date.ordinal(2000, 60).strftime }
check('"2000-01-01T00:00:00+00:00"') { Date.jd(2451545).rfc3339 }
check('2024-01-31 00:00:00 +0000') { Date.new(2024, 1, 31).to_time }
check('(3/8)') { DateTime.new(2020, 2, 29, 23, 5, 6.5, "+09:00").to_datetime.offset }
check('["2000-01-01", "2000-01-03", "2000-01-05"]') { Date.jd(2451545).then { |d| d.step(d + 5, 2).map(&:to_s) } }
check('[1, 2, 3]') { Date.jd(2451545).then { |d| (d..d + 2).map(&:day) } }
check('"Sat Jan  1 00:00:00 +00:00 2000 946684800000 +00:00 946684800"') { Date.jd(2451545).strftime("%+ %Q %Z %s") }
check('! Date::Error: invalid date') { Date.new(2023, 2, 29) }
check('true') { Date.valid_date?(2024, 2, 29) }
check('false') { Date.valid_date?("1", 2, 3) }
check('false') { Date.leap?(1900) }
check('["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]') { Date::DAYNAMES }
check('#<DateTime: 2020-01-02T00:00:00+00:00 ((2458851j,0s,0n),+0s,2299161j)>') { DateTime.new(2020, 1, 1, 24) }
check('! Date::Error: invalid date') { DateTime.new(2020, 1, 1, 25) }

puts "#{$checks} checks"
