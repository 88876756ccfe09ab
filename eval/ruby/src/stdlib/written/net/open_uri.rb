# Opens a URL as if it were a file, by way of Net::HTTP.
module ::OpenURI
  extend Partial

  class HTTPError < StandardError
    attr_reader :io

    def initialize(message, io)
      super(message)
      @io = io
    end
  end

  class HTTPRedirect < HTTPError
    attr_accessor :uri
  end

  # What the response says of its body.
  module Meta
    attr_accessor :status, :base_uri, :meta

    def content_type = meta['content-type']&.[](%r{[^\s;]+/[^\s;]+})&.downcase || 'application/octet-stream'
    def content_encoding = meta['content-encoding'].to_s.downcase.scan(/[^\s,]+/)
    def last_modified = meta['last-modified']&.then { |date| Time.httpdate(date) }

    def charset
      named = meta['content-type']&.[](/;\s*charset="?([^\s;"]+)/i, 1)
      named&.downcase || (block_given? ? yield : ('utf-8' if content_type.start_with?('text/')))
    end
  end

  module OpenRead
    def open(...) = OpenURI.open_uri(self, ...)
    def read(options = {}) = self.open(options) { |io| OpenURI.described(io.read, io.status, io.base_uri, io.meta) }
  end
  ::URI::HTTP.include(OpenRead)
  ::URI::FTP.include(OpenRead)

  def URI.open(name, *rest, **options, &block)
    name = URI.parse(name) if name.is_a?(String) && name.match?(%r{\A(https?|ftp)://}i)
    name.respond_to?(:open) ? name.open(*rest, **options, &block) : Kernel.open(name, *rest, **options, &block)
  end

  # The options that say how to connect, which no answer depends on.
  CONNECTING = %i[proxy proxy_http_basic_authentication http_basic_authentication read_timeout open_timeout ssl_ca_cert ssl_verify_mode].freeze
  private_constant :CONNECTING

  class << self
    def open_uri(name, *rest)
      options = rest.last.is_a?(Hash) ? rest.pop : {}
      unknown = (options.keys.grep(Symbol) - CONNECTING - [:redirect]) + (rest - ['r', 'rb', nil])
      Native.unsupported("opening a URL with `#{unknown.first}`") unless unknown.empty?
      io = follow(name.is_a?(URI::Generic) ? name : URI.parse(name), options.fetch(:redirect, true), [])
      return io unless block_given?

      begin
        yield io
      ensure
        io.close unless io.closed?
      end
    end

    def described(object, status, uri, fields)
      object.extend(Meta)
      object.status = status
      object.base_uri = uri
      object.meta = fields
      object
    end

    private

    def follow(uri, may_redirect, seen)
      io = fetch(uri)
      return io if io.status.first.start_with?('2')

      Native.unsupported('the HTTP status 308, which Ruby versions treat differently') if io.status.first == '308'
      raise HTTPError.new(io.status.join(' '), io) unless %w[301 302 303 307].include?(io.status.first)

      target = uri + io.meta.fetch('location') { Native.unsupported('a redirection without a location') }
      raise HTTPRedirect.new(io.status.join(' '), io).tap { |error| error.uri = target } unless may_redirect
      raise "redirection forbidden: #{uri} -> #{target}" unless [uri.scheme, 'https', ('ftp' if uri.scheme == 'http')].include?(target.scheme)
      raise "HTTP redirection loop: #{target}" if seen.include?(target.to_s)

      follow(target, true, seen << target.to_s)
    end

    def fetch(uri)
      Native.unsupported('opening a URL that is not HTTP') unless uri.is_a?(URI::HTTP)
      raise ArgumentError, 'userinfo not supported.  [RFC3986]' if uri.userinfo

      response = Net::HTTP.get_response(uri)
      details = [[response.code, response.message], uri, response.each_header.to_h]
      body = response.body || ''.b
      charset = described(Object.new, *details).charset
      described(StringIO.new(charset ? body.force_encoding(charset) : body), *details)
    end
  end
end
