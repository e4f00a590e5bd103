// Counts what DuckDB allocates, and refuses a user's statement that takes too much outside the buffer pools.
// memory.go explains the design.

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <new>

// The Go module has DuckDB's C header alone, so what we use of its C++ is declared here.
// A change of name fails the link, and stratadMemoryWatch checks the layouts.
namespace duckdb {
class ClientContext;
struct PrivateAllocatorData;

struct Allocator {
	static Allocator &Get(ClientContext &);
	static Allocator &DefaultAllocator();
	static unsigned char *DefaultAllocate(PrivateAllocatorData *, uint64_t);
	static void DefaultFree(PrivateAllocatorData *, unsigned char *, uint64_t);
	static unsigned char *DefaultReallocate(PrivateAllocatorData *, unsigned char *, uint64_t, uint64_t);
	static void FlushAll();

	decltype(&DefaultAllocate) allocate;
	decltype(&DefaultFree) free;
	decltype(&DefaultReallocate) reallocate;
};

struct BufferPool {
	uint64_t GetUsedMemory(bool flush) const;

	void **virtuals;
};

struct EvictionResult {
	bool success;
	void *reservation[4]; // of no bytes after a failure
};

struct DatabaseInstance {
	static DatabaseInstance &GetDatabase(ClientContext &);
	BufferPool &GetBufferPool() const;
};
} // namespace duckdb

extern "C" {
duckdb::EvictionResult evictBlocks(duckdb::BufferPool *, void *context, uint8_t tag, uint64_t bytes, uint64_t limit, void *reusable)
    asm("_ZN6duckdb10BufferPool11EvictBlocksENS_12QueryContextENS_9MemoryTagEmmPNS_10unique_ptrINS_10FileBufferESt14default_deleteIS4_ELb1EEE");

// These are only looked for on the stack.
void duckdb_prepare();
void duckdb_execute_prepared();
void duckdb_execute_prepared_streaming();
void duckdb_fetch_chunk();
void runQueryTask() asm("_ZN6duckdb12ExecutorTask7ExecuteENS_17TaskExecutionModeE");
void commit() asm("_ZN6duckdb22DuckTransactionManager17CommitTransactionERNS_13ClientContextERNS_11TransactionE");
void rollBack() asm("_ZN6duckdb22DuckTransactionManager19RollbackTransactionERNS_11TransactionE");
void cleanUp() asm("_ZN6duckdb22DuckTransactionManager19CleanupTransactionsEv");
void checkpointPart() asm("_ZN6duckdb14CheckpointTask11ExecuteTaskEv");
void vacuum() asm("_ZN6duckdb10VacuumTask11ExecuteTaskEv");
void checkpoint() asm("_ZN6duckdb22DuckTransactionManager10CheckpointERNS_13ClientContextEb");
}

namespace {

using duckdb::Allocator;
using duckdb::BufferPool;
using duckdb::PrivateAllocatorData;

// A thread adds its count to the total, and is judged, once in this many bytes.
constexpr int64_t stepBytes = 256 << 10;
// A thread that has taken less than this past the allowance is not the cause.
constexpr int64_t blamelessBytes = 4 << 20;

// Whose statement a thread runs. DuckDB's own threads run anyone's.
enum Work { anyones, daemons, users };

struct Thread {
	Work work;
	int64_t unreported;
	int64_t takenWhileShort;
};
thread_local Thread self;

std::atomic<int64_t> allocated;

// mutex guards what follows it. Nothing may call operator new while it is held.
std::mutex mutex;
constexpr int maxPools = 4096;
const BufferPool *pools[maxPools];
int poolCount;
int statements;    // users' that are running
int64_t allowance; // for those together
int64_t baseline;  // what was outside the pools without them
int64_t peak;      // above the baseline, since memory was last given back

int64_t outsidePools() {
	int64_t bytes = allocated.load(std::memory_order_relaxed);
	for (int i = 0; i < poolCount; i++) {
		bytes -= int64_t(pools[i]->GetUsedMemory(true));
	}
	return bytes;
}

bool isAmong(_Unwind_Ptr address, std::initializer_list<void (*)()> functions) {
	return std::any_of(functions.begin(), functions.end(), [=](auto f) { return _Unwind_Ptr(f) == address; });
}

// What an exception from some place would end. In a call from one of our Go functions it is the process.
enum Victim { statement, database, process };

Victim victim() {
	Victim found = process; // the walk stops at a Go function
	auto visit = [](_Unwind_Context *frame, void *result) {
		_Unwind_Ptr function = _Unwind_GetRegionStart(frame);
		Victim &found = *static_cast<Victim *>(result);
		if (isAmong(function, {runQueryTask, duckdb_prepare, duckdb_execute_prepared, duckdb_execute_prepared_streaming,
		                       duckdb_fetch_chunk})) {
			found = statement;
		} else if (isAmong(function, {commit, rollBack, cleanUp, checkpoint, checkpointPart, vacuum})) {
			found = database;
		}
		return found == process ? _URC_NO_REASON : _URC_NORMAL_STOP;
	};
	_Unwind_Backtrace(visit, &found);
	return found;
}

bool canFail() { return victim() == statement && std::uncaught_exceptions() == 0; }

// makeRoom lets the end of a transaction pass the limit of a pool that queries have filled.
// If it failed there, DuckDB would close the database, or keep pointers to the transaction's freed memory.
duckdb::EvictionResult makeRoom(BufferPool *pool, void *context, uint8_t tag, uint64_t bytes, uint64_t limit, void *reusable) {
	duckdb::EvictionResult result = evictBlocks(pool, context, tag, bytes, limit, reusable);
	if (result.success || victim() != database) {
		return result;
	}
	return evictBlocks(pool, context, tag, bytes, UINT64_MAX, reusable);
}

// evictThrough gives a pool a copy of its virtual table, with makeRoom in it. The caller holds the mutex.
bool evictThrough(BufferPool &pool) {
	constexpr int header = 2, functions = 5, evicting = 3;
	static void *copy[header + functions];
	if (pool.virtuals[evicting] == reinterpret_cast<void *>(evictBlocks)) {
		if (copy[header] == nullptr) {
			std::copy_n(pool.virtuals - header, header + functions, copy);
			copy[header + evicting] = reinterpret_cast<void *>(makeRoom);
		}
		pool.virtuals = copy + header;
	}
	return pool.virtuals == copy + header;
}

// isToBlame reports whether a step would leave users' statements past their allowance, with this thread among the
// causes. Only what it takes past the allowance counts: DuckDB's threads go from one statement's task to another's.
bool isToBlame(int64_t step) {
	std::lock_guard<std::mutex> lock(mutex);
	int64_t used = 0;
	if (statements > 0) {
		int64_t outside = outsidePools();
		baseline = std::min(baseline, outside);
		used = outside + step - baseline;
		peak = std::max(peak, used);
	}
	self.takenWhileShort = used > allowance ? self.takenWhileShort + step : 0;
	return self.takenWhileShort > blamelessBytes;
}

// report adds the thread's count to the total, and returns it.
int64_t report() {
	int64_t step = self.unreported;
	self.unreported = 0;
	allocated.fetch_add(step, std::memory_order_relaxed);
	return step;
}

void give(int64_t bytes) {
	self.unreported -= bytes;
	if (self.unreported < -stepBytes) {
		self.takenWhileShort = std::max<int64_t>(0, self.takenWhileShort + report());
	}
}

// take counts bytes that are about to be allocated, or refuses them.
bool take(int64_t bytes) {
	self.unreported += bytes;
	if (self.unreported < stepBytes) {
		return true;
	}
	// A request is judged before it is in the total, where other threads would be refused for it.
	bool refused = self.work != daemons && isToBlame(self.unreported) && canFail();
	if (refused) {
		self.unreported -= bytes;
		self.takenWhileShort = 0; // DuckDB needs a little memory to report the failure
	}
	report();
	return !refused;
}

unsigned char *allocate(PrivateAllocatorData *data, uint64_t size) {
	if (!take(size)) {
		return nullptr;
	}
	unsigned char *block = Allocator::DefaultAllocate(data, size);
	if (block == nullptr) {
		give(size);
	}
	return block;
}

void release(PrivateAllocatorData *data, unsigned char *block, uint64_t size) {
	Allocator::DefaultFree(data, block, size);
	give(size);
}

unsigned char *reallocate(PrivateAllocatorData *data, unsigned char *block, uint64_t oldSize, uint64_t size) {
	if (!take(size)) {
		return nullptr;
	}
	unsigned char *moved = Allocator::DefaultReallocate(data, block, oldSize, size);
	give(moved == nullptr ? size : oldSize);
	return moved;
}

bool countThrough(Allocator &a) {
	if (a.allocate == Allocator::DefaultAllocate && a.free == Allocator::DefaultFree &&
	    a.reallocate == Allocator::DefaultReallocate) {
		a = {allocate, release, reallocate};
	}
	return a.allocate == allocate;
}

} // namespace

// The library's other forms of new and delete call these.
void *operator new(size_t size) {
	// A block takes no memory until it is written to, so it can be judged by its true size.
	void *block = malloc(std::max<size_t>(size, 1));
	if (block == nullptr || !take(malloc_usable_size(block))) {
		free(block);
		throw std::bad_alloc();
	}
	return block;
}

void operator delete(void *block) noexcept {
	give(malloc_usable_size(block));
	free(block);
}

void operator delete(void *block, size_t) noexcept { operator delete(block); }

extern "C" {

// stratadMemoryWatch counts the instance of a duckdb_client_context. It returns the instance's pool, or null.
const void *stratadMemoryWatch(void *handle) {
	duckdb::ClientContext &context = **static_cast<duckdb::ClientContext **>(handle);
	Allocator &shared = Allocator::DefaultAllocator();
	Allocator &own = Allocator::Get(context);
	BufferPool *pool = &duckdb::DatabaseInstance::GetDatabase(context).GetBufferPool();
	std::lock_guard<std::mutex> lock(mutex);
	if (poolCount == maxPools || !countThrough(shared) || !countThrough(own) || !evictThrough(*pool)) {
		return nullptr;
	}
	pools[poolCount++] = pool;
	return pool;
}

// stratadMemoryForget is called before the pool's instance closes.
void stratadMemoryForget(const void *pool) {
	std::lock_guard<std::mutex> lock(mutex);
	poolCount = std::remove(pools, pools + poolCount, pool) - pools;
}

// stratadMemoryEnter starts a statement on this thread: a user's if it has an allowance. The result is for Leave.
int stratadMemoryEnter(int64_t bytes) {
	Work outer = self.work;
	self.work = bytes > 0 ? users : daemons;
	if (self.work == users) {
		std::lock_guard<std::mutex> lock(mutex);
		if (statements++ == 0) {
			baseline = outsidePools();
			allowance = 0;
		}
		allowance = std::max(allowance, bytes);
	}
	return outer;
}

void stratadMemoryLeave(int outer) {
	bool wasShort = false;
	if (self.work == users) {
		std::lock_guard<std::mutex> lock(mutex);
		statements--;
		wasShort = peak > allowance / 2;
		peak = 0;
	}
	self.work = Work(outer);
	if (wasShort) {
		// Each thread's heap would otherwise keep what the statement has freed.
		Allocator::FlushAll();
		malloc_trim(0);
	}
}
}
