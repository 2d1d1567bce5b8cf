package localhub

// defaultEtcdQuota is etcd's own default, in bytes.
const defaultEtcdQuota = 2 << 30

// largestWrite is a little over the 1.5 MiB that etcd takes in one request.
const largestWrite = 2 << 20

// diskReserve is the space that etcd's write-ahead log needs to go on: two files of 64 MB.
const diskReserve = 128 << 20

// etcdStatus is what etcd says of its database.
type etcdStatus struct {
	revision int64
	// size is the file's, in bytes, and is what the quota limits. Only defragmenting lowers it.
	size int64
	// inUse is the part of size that holds objects and their history. Compacting drops
	// the history, but that shows here only after the next write, or after defragmenting.
	inUse int64
	// alarmed is etcd's NOSPACE alarm, under which it takes only reads and deletes. It outlasts
	// both its cause and a restart.
	alarmed bool
}

// etcdSpace decides what an etcd needs to stay within its quota.
type etcdSpace struct {
	quota int64
	// objects is the most that the objects took at the last compaction: the least that was in use since.
	objects int64
	// compactedTo and defragmentedAt are the revisions up to which each has nothing more to gain.
	compactedTo, defragmentedAt int64
}

// needsCompacting is true once half of the room that the last time left is gone. The API server compacts
// too, but it keeps five to ten minutes of history whatever its size, and cannot under the alarm.
func (s etcdSpace) needsCompacting(status etcdStatus) bool {
	return status.revision > s.compactedTo && (status.alarmed || status.inUse >= (s.objects+s.quota)/2)
}

// needsDefragmenting waits for a large gain, because etcd answers nothing meanwhile, and reuses free pages anyway.
// Under the alarm no write comes to show the gain, so it is tried after each compaction.
func (s etcdSpace) needsDefragmenting(status etcdStatus) bool {
	if status.alarmed {
		return s.defragmentedAt < s.compactedTo
	}
	return status.size-status.inUse >= s.quota/4
}

// hasRoom reports whether the alarm can be cleared without coming back at once.
func (s etcdSpace) hasRoom(status etcdStatus) bool {
	return s.quota-status.size > max(s.quota/100, largestWrite)
}

// nearlyFull is about the objects alone, as history is dropped when room is needed.
func (s etcdSpace) nearlyFull() bool { return s.objects >= s.quota/10*7 }

// quotaToStart leaves a tenth of the quota free, if need be by exceeding it. A hub writes
// as it starts, and deleting a namespace, or anything with a finalizer, takes writes too.
func (s etcdSpace) quotaToStart(status etcdStatus) int64 {
	return max(s.quota, status.size+s.quota/10)
}

// fitsOnDisk reports whether that many free bytes hold the copy that defragmenting makes.
// etcd exits if its disk fills up.
func (s etcdStatus) fitsOnDisk(free int64) bool { return free >= s.inUse+diskReserve }
