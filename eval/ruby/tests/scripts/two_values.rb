require 'cgi'
require 'erb'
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
p ERB::Util.url_encode('a~b'), ERB.new("<% 1 -%>\r\n<% 2 -%>\na", nil, '-').result
