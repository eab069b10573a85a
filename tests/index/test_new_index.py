"""A new index suits the server that it is made on."""

from opensearchpy import OpenSearch

from tests.search.corpus import Corpus, page


def test_a_lone_server_gets_one_shard_whose_files_are_checked(opensearch_url, index_prefix):
    index = Corpus(opensearch_url, index_prefix, [page("http://a.test/", "katus")]).index
    [made] = OpenSearch(opensearch_url).indices.get_settings(index=index.pages).values()
    settings = made["settings"]["index"]
    assert settings["number_of_shards"] == "1"
    assert settings["shard"]["check_on_startup"] == "checksum"
