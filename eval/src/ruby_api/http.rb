# Puppet's own HTTP client, by way of Net::HTTP and so of the fixed answers.
module ::Puppet::HTTP
  extend Partial

  class HTTPError < Puppet::Error; end
  class ConnectionError < HTTPError; end
  class TooManyRedirects < HTTPError; end

  class ResponseError < HTTPError
    attr_reader :response

    def initialize(response)
      super(response.reason)
      @response = response
    end
  end

  class Response
    include Partial
    attr_reader :url, :nethttp

    def initialize(url, nethttp)
      @url = url
      @nethttp = nethttp
    end

    def code = nethttp.code.to_i
    def reason = nethttp.message
    def success? = nethttp.is_a?(Net::HTTPSuccess)
    def body = nethttp.body
    def read_body(&block) = nethttp.read_body(&block)
    def [](name) = nethttp[name]
    def each_header(&block) = nethttp.each_header(&block)
  end

  class Client
    include Partial

    def initialize(**) = nil
    def close = nil
    def get(url, **details, &block) = exchange(:Get, url, **details, &block)
    def head(url, **details) = exchange(:Head, url, **details)
    def delete(url, **details) = exchange(:Delete, url, **details)
    def put(url, body, **details) = exchange(:Put, url, body: body, **details)
    def post(url, body, **details, &block) = exchange(:Post, url, body: body, **details, &block)

    private

    def exchange(verb, url, body: nil, headers: {}, params: {}, options: {})
      if %i[Put Post].include?(verb) && !headers['Content-Type']
        raise ArgumentError, "'#{verb.downcase}' requires a 'content-type' header"
      end

      url = url.dup.tap { |copy| copy.query = query(params) unless params.empty? }
      limit = options.fetch(:redirect_limit, 10)
      (limit + 1).times do
        response = Response.new(url, transmit(verb, url, body))
        next url += response['location'] if [301, 302, 307].include?(response.code) && response['location']

        Native.unsupported("Puppet's reaction to this HTTP answer") if [301, 302, 307].include?(response.code) || response['retry-after']
        yield response if block_given?
        return response
      end
      raise TooManyRedirects, "Too many HTTP redirections for #{url}"
    end

    def transmit(verb, url, _body)
      http = Net::HTTP.new(url.hostname, url.port).tap { |it| it.use_ssl = url.scheme == 'https' }
      http.request(Net::HTTP.const_get(verb).new(url))
    end

    def query(params)
      pairs = params.flat_map { |name, values| [values].flatten.compact.map { |value| [name, value] } }
      pairs.map { |name, value| "#{name}=#{Puppet::Util.uri_query_encode(value.to_s)}" }.join('&')
    end
  end

  # What `Puppet::Network::HttpPool` gives: a client for one server, with the responses of Net::HTTP.
  class Connection
    include Partial
    attr_reader :address, :port

    def initialize(address, port, use_ssl)
      @address = address
      @port = port
      @use_ssl = use_ssl
    end

    def use_ssl? = @use_ssl
    def get(path, _headers = {}, _options = {}) = Client.new.get(url(path)).nethttp
    def head(path, _headers = {}, _options = {}) = Client.new.head(url(path)).nethttp
    def post(path, body, _headers = {}, _options = {}) = Client.new.post(url(path), body, headers: { 'Content-Type' => '*/*' }).nethttp

    private

    def url(path) = URI(path.match?(%r{\Ahttps?://}) ? path : "#{@use_ssl ? 'https' : 'http'}://#{address}:#{port}/#{path.delete_prefix('/')}")
  end
end

module ::Puppet::Network
  extend Partial

  module HttpPool
    extend Partial

    def self.http_instance(host, port, use_ssl = true, _verify_peer = true) = Puppet::HTTP::Connection.new(host, port, use_ssl)
    def self.http_ssl_instance(host, port, _verifier = nil) = http_instance(host, port)
    def self.connection(host, port, use_ssl: true, ssl_context: nil) = http_instance(host, port, use_ssl)
  end
end
