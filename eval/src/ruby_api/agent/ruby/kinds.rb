# The kinds of attribute that Puppet offers as parents, and the metaparameters.

class Puppet::Parameter::Boolean
  def self.initvars = newvalues(*Puppet::Coercion.boolean_values)
  def unsafe_munge(value) = Puppet::Coercion.boolean(value)
end

class Puppet::Property::Boolean
  def unsafe_munge(value) = Puppet::Coercion.boolean(value)
end

class Puppet::Parameter::Path
  def self.accept_arrays(accepts = true) = (@accept_arrays = accepts)
  def self.arrays? = @accept_arrays
  def unsafe_validate(paths) = validate_path(paths)

  def unsafe_munge(paths)
    fail 'it takes only one path' if paths.is_a?(Array) && !self.class.arrays?
    paths
  end

  def validate_path(paths)
    fail 'it takes only one path' if paths.is_a?(Array) && !self.class.arrays?
    fail 'it must be an absolute path' unless Array(paths).all? { |path| absolute_path?(path) }
    paths
  end
end

class Puppet::Parameter::PackageOptions
  def unsafe_munge(options)
    BunrakuAgent.check_as(:package, :install_options, options)
    options.is_a?(Array) ? options : [options]
  end
end

class Puppet::Property::Ensure
  def self.defaultvalues
    newvalues(:present, :absent)
    remove_method(:default) if instance_methods(false).include?(:default)
  end

  def default = (:present if @resource.managed?)
end

# A list adds to what the machine has, which is taken to be nothing.
class Puppet::Property::List
  def delimiter = ','
  def membership = :membership
  def inclusive? = @resource[membership] == :inclusive
  def dearrayify(items) = items.sort.join(delimiter)
  def should = (dearrayify(inclusive? ? @should : @should.uniq) if @should)
end

class Puppet::Property::OrderedList
  def dearrayify(items) = items.join(delimiter)
end

class Puppet::Property::KeyValue
  def self.log_only_changed_or_new_keys=(_)
  end

  def separator = '='
  def should = (hashify_should if @should)

  def hashify_should
    return @should.first if @should.first.is_a?(Hash)

    @should.map { |pair| pair.split(separator) }.to_h { |key, value| [key.strip.to_sym, value] }
  end

  def unsafe_validate(value)
    return if value.is_a?(Hash) || value.is_a?(String) && value.include?(separator.to_s)

    raise ArgumentError, "it must be a hash, or strings of the form KEY#{separator}VALUE"
  end

  def unsafe_munge(value)
    value.is_a?(Hash) ? value.to_h { |key, item| [key.to_s.strip.to_sym, item.to_s] } : value
  end
end

class Puppet::Type::File::Group
  def unsafe_validate(value) = BunrakuAgent.check_as(:file, :group, value)
end

class Puppet::Type::File::Mode
  def unsafe_validate(value) = BunrakuAgent.check_as(:file, :mode, value)
  def unsafe_unmunge(value) = value.is_a?(String) && value.match?(/\A\d+\z/) ? value.rjust(4, '0') : value
end

class Puppet::Type::File::ParameterSource
  def unsafe_validate(value) = BunrakuAgent.check_as(:file, :source, value)
  def unsafe_munge(value) = value.is_a?(Array) ? value : [value]
end

class BunrakuAgent::References < Puppet::Parameter
  def value=(references)
    @value = [references].flatten.map do |reference|
      reference.is_a?(Puppet::Resource) ? reference : BunrakuAgent::Declaration.of(reference.to_s)
    end
  end
end

# The values that the catalog gives them are checked before Ruby sees them.
Puppet::Type.class_eval do
  newmetaparam(:noop) do
    def unsafe_munge(value) = (@resource.noop = value.to_s == 'true')
  end
  newmetaparam(:schedule)
  newmetaparam(:audit)
  newmetaparam(:loglevel) do
    def default = :notice
    def unsafe_munge(value) = value.to_s.to_sym
  end
  newmetaparam(:alias) do
    def unsafe_munge(names) = [names].flatten
  end
  newmetaparam(:tag) do
    def unsafe_munge(names) = names.is_a?(Array) ? names : [names]
  end
  %i[require subscribe before notify].each { |name| newmetaparam(name, parent: BunrakuAgent::References) }
  newmetaparam(:stage)
end
