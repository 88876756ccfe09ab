# Lists what the running Ruby has, from 2.3 on. Run: ruby names.rb > names_3_1.txt

%w[base64 benchmark bigdecimal cgi csv date delegate digest digest/md5 digest/sha1 digest/sha2 erb etc fileutils find
   forwardable io/console ipaddr json logger monitor net/http open3 openssl optparse ostruct pathname pp rbconfig resolv
   securerandom set shellwords singleton socket stringio strscan tempfile time timeout tmpdir tsort uri yaml
   zlib].each { |library| require library }

SHALLOW = /\A(Errno|Encoding|OpenSSL|Gem|Psych|Resolv|URI|JSON|Net|Process|Zlib|CSV|OptionParser|RubyVM|DidYouMean|CGI|Socket)::/
KEPT = /\A(OpenSSL::(Digest|HMAC|KDF|PKCS5|Random)|Gem::(Version|Requirement|Dependency)|Resolv::(DNS|IPv4|IPv6)|
          URI::(Generic|HTTPS?|FTP|File|LDAP|MailTo|RFC2396_Parser|Util)|Psych::(SyntaxError|Exception)|Process::Status|CGI::Util)\z/x
own = %i[SHALLOW KEPT]

modules = ObjectSpace.each_object(Module).map { |mod| [Module.instance_method(:name).bind(mod).call, mod] }.to_h
modules.select { |name, _| name =~ /\A[A-Z]\w*(::[A-Z]\w*)?\z/ }.sort.each do |name, mod|
  next if name =~ SHALLOW && name !~ KEPT

  extended = mod.singleton_class.ancestors.take_while { |ancestor| !ancestor.is_a?(Class) || ancestor == mod.singleton_class }
  names = (mod.constants(false) - own).sort +
          (mod.public_instance_methods(false) + mod.protected_instance_methods(false)).sort +
          mod.private_instance_methods(false).sort.map { |method| "^#{method}" } +
          extended.flat_map { |part| part.public_instance_methods(false) }.uniq.sort.map { |method| ".#{method}" }
  puts [name, *names].join(' ') unless names.empty?
end

folders = RbConfig::CONFIG.values_at('rubylibdir', 'rubyarchdir')
libraries = folders.flat_map { |folder| Dir.entries(folder) - %w[. ..] }.map { |file| File.basename(file, '.*') }
built_in = %w[enumerator thread rational complex fiber rubygems set]
# Newer versions bring these as gems.
bundled = %w[abbrev base64 benchmark bigdecimal csv drb fiddle getoptlong irb kconv logger mutex_m nkf observer ostruct pstore
             racc rdoc readline reline resolv-replace rinda syslog]
puts ['require', *(libraries + built_in + bundled).uniq.sort].join(' ')
