# Lists what the Puppet classes that this folder declares really have.
# Run, with Puppet 8 on the load path: ruby real_puppet.rb > real_puppet.txt

require 'puppet'
require 'puppet/resource_api'
%w[parameter/boolean parameter/package_options property/boolean property/keyvalue property/ordered_list provider/exec
   provider/nameservice provider/package provider/parsedfile util/colors util/diff].each { require "puppet/#{_1}" }
Puppet::Type.type(:file)

source = Dir["#{ARGV.first || __dir__}/**/*.rs"].map { |file| File.read(file) }.join
types = Puppet::Pops::Types.constants.select { |name| source.match?(/\b#{name}\b/) }
names = source.scan(/"((?:Puppet|SemanticPuppet|Facter)(?:::\w+)*)"/).flatten + types.map { "Puppet::Pops::Types::#{_1}" }
declared = names.uniq.sort.to_h { |name| [name, (Object.const_get(name) rescue nil)] }.select { |_, mod| mod.is_a?(Module) }

declared.each do |name, mod|
  # What a class inherits is listed with it, up to the first superclass that has a line of its own.
  superclasses = mod.ancestors.grep(Class) - [mod]
  parent = superclasses.find { |other| declared.value?(other) || !other.name.to_s.include?('Puppet') } || Module.new
  words = mod.constants(false).sort +
          (mod.instance_methods - parent.instance_methods).sort +
          (mod.singleton_methods - parent.singleton_methods).sort.map { ".#{_1}" }
  puts [name, *words].join(' ') unless words.empty?
end
