// Lets an instance that is closed to files open one more. SQL can only say so before it is closed.

#include <string>

// The Go module has DuckDB's C header alone. A change of name fails the link.
namespace duckdb {
class ClientContext;

struct DBConfig {
	static DBConfig &GetConfig(ClientContext &);
	// It takes the list's lock, so statements may be running.
	void AddAllowedPath(const std::string &);
};
} // namespace duckdb

extern "C" int stratadAllowFile(void *handle, const char *path) {
	try {
		duckdb::DBConfig::GetConfig(**static_cast<duckdb::ClientContext **>(handle)).AddAllowedPath(path);
		return 1;
	} catch (...) {
		return 0;
	}
}
