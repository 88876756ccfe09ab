require 'cgi'
require 'shellwords'
require 'uri'
require 'yaml'

p RUBY_VERSION
p [1, 2**62 - 1, 2**62, -2**62, 2**70].map(&:class)
p [Fixnum === 1, Bignum === 1, Integer === 1, 1.instance_of?(Integer), Fixnum.superclass]
p %w[éa ÉA].map { |word| [word.upcase, word.downcase, word.capitalize].map(&:bytes) }
p CGI.escape('a~b'), 'a+b'.shellescape
p URI.escape('a b'), URI.unescape('a%20b')
puts({ 'y' => 'n' }.to_yaml)
