# Mocks of what Puppet itself would call, where the compiler here has other code.

module ::RSpec::Puppet
  module Mocks
    # The types whose default provider the agent's checks take from a fact.
    REPORTED = %i[package service].freeze

    class << self
      # Lets `file()` go through Puppet's file system once that has a mock.
      def expose_files
        ::Puppet::Parser::Functions.newfunction(:file, type: :rvalue) do |paths|
          found = paths.lazy.map { |path| ::Puppet::Util.absolute_path?(path) ? path : call_function('find_file', [path]) }
          found = found.find { |path| path && ::Puppet::FileSystem.exist?(path) }
          raise ::Puppet::ParseError, "Could not find any files from #{paths.join(', ')}" unless found

          ::Puppet::FileSystem.read_preserve_line_endings(found)
        end
      end

      def provider_facts
        ::RSpec::Mocks.space.named(:defaultprovider).to_h do |replacement|
          provider = replacement.call(nil, [], {}, nil)
          Native.unsupported('that mock of a default provider') unless provider.is_a?(Provider)
          ["#{provider.resource_type.name}_provider", provider.name.to_s]
        end
      end
    end

    # What a spec hands to a mock of `defaultprovider`.
    class Provider
      include Partial

      attr_reader :resource_type, :name

      def initialize(resource_type, name)
        @resource_type = resource_type
        @name = name.to_sym
      end
    end

    module Providers
      def provider(name) = REPORTED.include?(self.name) ? Provider.new(self, name) : super
    end
    ::Puppet::Type.singleton_class.prepend(Providers)
  end
end
